-- One group's turn: starts up to `share` of its jobs, and sends it to the back of the line.
-- A group that is empty or full leaves the line; the job that changes that puts it back.
create or replace function justpg._job_group_turn(
  settings justpg._queues, group_key text, turn_at timestamptz, share integer, lease interval
) returns setof justpg._leased_job language plpgsql as $$
#variable_conflict use_variable
declare
  rate_key constant text := justpg._job_rate_key(settings.queue, group_key);
  began timestamptz;
  room integer := share;
  allowance record;
  places tid[];
  rest record;
  again_at timestamptz;
begin
  -- Deleting first means that any change this turn cannot see leaves a row of its own.
  delete from justpg._job_turns t where t.group_key = group_key and t.queue = settings.queue and t.due_at >= turn_at;
  began := clock_timestamp();

  if group_key = '' then
    return query select * from justpg._job_start((justpg._job_take(settings.queue, '', share)).places, lease);
    return;
  end if;

  if settings.group_concurrency > 1 then
    room := least(room, settings.group_concurrency - (
      select count(*) from justpg._jobs j
      where j.group_key <> '' and j.queue = settings.queue and j.group_key = group_key and j.state = 'running'));
    if room <= 0 then
      return;
    end if;
  end if;
  if settings.group_rate is not null then
    select * into allowance
    from justpg.rl_peek(rate_key, settings.group_rate, settings.group_rate_period, 1, settings.rate_algorithm);
    room := least(room, allowance.remaining);
    again_at := case when room = 0 then clock_timestamp() + allowance.retry_after end;
  end if;

  if room > 0 then
    places := case when settings.group_concurrency = 1 then justpg._job_take_in_order(settings.queue, group_key)
                   else (justpg._job_take(settings.queue, group_key, room)).places end;
    if places is null then
      return;
    elsif places <> '{}' then
      return query select * from justpg._job_start(places, lease);
      if settings.group_rate is not null then
        perform justpg.rl_hit(rate_key, settings.group_rate, settings.group_rate_period, cardinality(places),
                              settings.rate_algorithm);
      end if;
      again_at := case when settings.group_concurrency is distinct from 1 then clock_timestamp() end;
    else
      -- Jobs may remain that are locked, or behind a cursor.
      rest := justpg._job_pick(settings.queue, group_key, 0, began);
      again_at := case when rest.places <> '{}' then clock_timestamp() + interval '50 milliseconds' else rest.rescan_at end;
    end if;
  end if;

  if again_at is not null then
    insert into justpg._job_turns (due_at, queue, group_key) values (again_at, settings.queue, group_key);
  end if;
end $$;
