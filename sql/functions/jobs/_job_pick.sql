-- Locks the first ready jobs of one group, or of no group. With wanted = 0 it finds one and locks nothing.
-- rescan_at is when the cursors that it relied on run out, of those last checked before `since`.
-- Ahead of a worker's room, it stops at the first job that could be the worse for waiting there. The expiry of such
-- a lease costs no attempt, so a job that has failed before, or may run only once, does not get one.
create or replace function justpg._job_pick(
  queue text, group_key text, wanted integer, since timestamptz, ahead boolean default false,
  out places tid[], out keyed boolean, out rescan_at timestamptz
) language plpgsql as $$
#variable_conflict use_variable
declare
  thorough boolean := wanted = 0;
  resumed boolean := false;
  lacking integer := greatest(wanted, 1);
  scan justpg._job_cursor;
  first_rank integer;
  last_rank integer;
  picked record;
  last integer;
  horizon timestamptz;
  kept boolean;
begin
  places := '{}';
  keyed := false;
  loop
    -- High, default and low priorities have a cursor each, so that an urgent job is not hidden by the bulk's.
    for band in 1..3 loop
      first_rank := ('{-1000000000,0,1}'::integer[])[band];
      last_rank := ('{-1,0,1000000000}'::integer[])[band];
      scan := justpg._job_cursor_open(concat_ws(e'\n', band, queue, group_key), thorough);

      if wanted = 0 then
        select array[j.ctid] as places, false as keyed, null::integer as stop,
          array[j.rank] as ranks, array[j.run_at] as run_ats, array[j.id] as ids
        into picked
        from justpg._jobs j
        where j.due_at is null and j.queue = queue and j.group_key = group_key and j.rank <= last_rank
          and (j.rank, j.run_at, j.id)
           >= (coalesce(scan.rank, first_rank), coalesce(scan.at, '-infinity'), coalesce(scan.id, 0))
        order by j.rank, j.run_at, j.id
        limit 1;
      else
        select array_agg(j.ctid) as places, bool_or(j.unique_key is not null) as keyed,
          array_position(array_agg(j.cannot_wait) filter (where ahead), true) as stop,
          array_agg(j.rank) as ranks, array_agg(j.run_at) as run_ats, array_agg(j.id) as ids
        into picked
        from (
          select j.ctid, j.unique_key, j.rank, j.run_at, j.id,
            j.errors is not null or j.max_attempts = 1 or j.timeout is not null as cannot_wait
          from justpg._jobs j
          where j.due_at is null and j.queue = queue and j.group_key = group_key and j.rank <= last_rank
            and (j.rank, j.run_at, j.id)
             >= (coalesce(scan.rank, first_rank), coalesce(scan.at, '-infinity'), coalesce(scan.id, 0))
          order by j.rank, j.run_at, j.id
          limit lacking
          for update skip locked
        ) j;
      end if;

      -- With no last row the band is used up. Only the default one has a known place where new jobs will come.
      last := coalesce(picked.stop, lacking);
      horizon := clock_timestamp() - justpg._job_cursor_lag();
      kept := justpg._job_cursor_save(scan, 8 + coalesce(cardinality(picked.places), 0) / 40,
        coalesce(picked.ranks[last], case when band = 2 then 0 else last_rank + 1 end),
        least(picked.run_ats[last], horizon), case when picked.run_ats[last] < horizon then picked.ids[last] else 0 end,
        group_key <> '');

      if kept and scan.at is not null then
        resumed := true;
        rescan_at := greatest(rescan_at, case when scan.scanned_at < since then scan.rescan_at end);
      end if;
      if picked.places is not null then
        places := places || picked.places[:coalesce(picked.stop - 1, lacking)];
        keyed := keyed or picked.keyed;
        lacking := lacking - cardinality(picked.places);
        if lacking = 0 or picked.stop is not null then
          return;
        end if;
      end if;
    end loop;

    exit when places <> '{}' or thorough or not resumed;
    thorough := true;
  end loop;
end $$;
