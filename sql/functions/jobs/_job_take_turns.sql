-- Goes round the groups whose turn has come. Jobs with no group count as one more group.
create or replace function justpg._job_take_turns(
  settings justpg._queues, first_turn timestamptz, wanted integer, lease interval
) returns setof justpg._leased_job language plpgsql as $$
declare
  now timestamptz;
  lacking integer := wanted;
  share integer;
  turn record;
  started integer;
  -- Any number of groups may have nothing to start, and those whose jobs are locked keep coming round.
  idle_turns_left integer := greatest(1000, 2 * wanted);
begin
  while lacking > 0 loop
    if idle_turns_left <= 0 then
      perform justpg._job_announce(array[settings.queue]);
      return;
    end if;
    now := clock_timestamp();
    exit when not exists (select from justpg._job_turns t
                          where t.queue = settings.queue and t.due_at between first_turn and now
                            and t.group_key || '' <> '');

    -- Enqueuing a job with no group pays for no turn, so they get theirs here.
    if (justpg._job_pick(settings.queue, '', 0, null)).places <> '{}' then
      insert into justpg._job_turns (due_at, queue, group_key)
      select now, settings.queue, ''
      where not exists (select from justpg._job_turns t
                        where t.group_key = '' and t.queue = settings.queue and t.due_at >= first_turn);
    end if;

    share := null;
    for turn in
      select t.group_key, min(t.due_at) as due_at, sum(count(*)) over () as turns
      from (select t.group_key, t.due_at from justpg._job_turns t
            where t.queue = settings.queue and t.due_at between first_turn and now
            order by t.due_at
            limit lacking) t
      group by t.group_key
      order by 2
    loop
      share := coalesce(share, lacking / turn.turns::integer);
      return query select * from justpg._job_group_turn(settings, turn.group_key, turn.due_at, share, lease);
      get diagnostics started = row_count;
      lacking := lacking - started;
      idle_turns_left := idle_turns_left - (started = 0)::integer;
      first_turn := turn.due_at;
    end loop;
  end loop;

  -- With no group left, a turn for the others would only keep leases on this slower path.
  if lacking > 0 then
    delete from justpg._job_turns t where t.group_key = '' and t.queue = settings.queue and t.due_at >= first_turn;
  end if;
end $$;
