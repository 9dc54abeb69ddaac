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
  scan justpg._job_cursor;
  from_rank integer;
  from_at timestamptz;
  from_id bigint;
  last_rank integer;
  job record;
  horizon timestamptz;
  done boolean;
begin
  places := '{}';
  keyed := false;
  loop
    -- High, default and low priorities have a cursor each, so that an urgent job is not hidden by the bulk's.
    for band in 1..3 loop
      last_rank := ('{-1,0,1000000000}'::integer[])[band];
      scan := justpg._job_cursor_open(concat_ws(e'\n', band, queue, group_key), thorough);
      from_rank := coalesce(scan.rank, ('{-1000000000,0,1}'::integer[])[band]);
      from_at := coalesce(scan.at, '-infinity');
      from_id := coalesce(scan.id, 0);

      if wanted = 0 then
        select j.ctid, j.rank, j.run_at, j.id into job
        from justpg._jobs j
        where j.due_at is null and j.queue = queue and j.group_key = group_key and j.rank <= last_rank
          and (j.rank, j.run_at, j.id) >= (from_rank, from_at, from_id)
        order by j.rank, j.run_at, j.id
        limit 1;
        done := found;
        places := case when found then array[job.ctid] else places end;
      else
        for job in
          select j.ctid, j.rank, j.run_at, j.id, j.unique_key is not null as keyed,
            ahead and (j.errors is not null or j.max_attempts = 1 or j.timeout is not null) as cannot_wait
          from justpg._jobs j
          where j.due_at is null and j.queue = queue and j.group_key = group_key and j.rank <= last_rank
            and (j.rank, j.run_at, j.id) >= (from_rank, from_at, from_id)
          order by j.rank, j.run_at, j.id
          limit wanted - cardinality(places)
          for update skip locked
        loop
          if job.keyed or job.cannot_wait then
            exit when job.cannot_wait;
            keyed := true;
          end if;
          places := array_append(places, job.ctid);
        end loop;
        done := found and (cardinality(places) = wanted or job.cannot_wait);
      end if;

      -- Only the default band has a known place where new jobs will come once it is used up.
      horizon := clock_timestamp() - justpg._job_cursor_lag();
      if done then
        from_rank := job.rank;
        from_at := least(job.run_at, horizon);
        from_id := case when job.run_at < horizon then job.id else 0 end;
      else
        from_rank := case when band = 2 then 0 else last_rank + 1 end;
        from_at := horizon;
        from_id := 0;
      end if;
      if justpg._job_cursor_save(scan, 8 + cardinality(places) / 40, from_rank, from_at, from_id, group_key <> '')
         and scan.at is not null then
        resumed := true;
        rescan_at := greatest(rescan_at, case when scan.scanned_at < since then scan.rescan_at end);
      end if;
      if done then
        return;
      end if;
    end loop;

    exit when places <> '{}' or thorough or not resumed;
    thorough := true;
  end loop;
end $$;
