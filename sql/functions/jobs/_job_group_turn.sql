-- One group's turn: starts up to `share` of its jobs, and sends it to the back of the line.
-- A group that is empty or full leaves the line; the job that changes that puts it back.
create or replace function justpg._job_group_turn(
  settings justpg._queues, group_key text, turn_at timestamptz, share integer, lease interval
) returns setof justpg._leased_job language plpgsql as $$
#variable_conflict use_variable
declare
  limited constant boolean := coalesce(settings.group_concurrency, settings.group_rate) is not null;
  from_id bigint;
  began timestamptz;
  room integer := share;
  limits record;
  gate justpg._job_gates;
  next record;
  places tid[];
  rest record;
  again_at timestamptz;
begin
  -- Deleting first means that any change this turn cannot see leaves a row of its own.
  with used as (
    delete from justpg._job_turns t where t.group_key = group_key and t.queue = settings.queue and t.due_at >= turn_at
    returning t.from_id
  )
  select min(u.from_id) into from_id from used u;
  began := clock_timestamp();

  if group_key = '' then
    return query select * from justpg._job_start((justpg._job_take(settings.queue, '', share)).places, lease);
    return;
  end if;

  -- Under any limits or none, as the group may run in order again: see _job_take_in_order.
  if from_id is not null then
    update justpg._job_gates g set first_id = from_id
    where g.first_id > from_id and g.ctid = (select g.ctid from justpg._job_gates g
                                             where g.queue = settings.queue and g.group_key = group_key order by g.version desc limit 1);
  end if;

  if limited then
    limits := justpg._job_gate_open(settings, group_key);
    gate := limits.gate;
    room := least(room, limits.room);
    again_at := case when room = 0 then limits.free_at end;
  end if;

  if room > 0 then
    if settings.group_concurrency = 1 then
      next := justpg._job_take_in_order(gate);
      gate := next.gate;
      places := next.places;
    else
      places := (justpg._job_take(settings.queue, group_key, room)).places;
    end if;
    if places is null then
      return;
    elsif places <> '{}' then
      if limited then
        perform justpg._job_gate_pass(gate, array(select j.id from justpg._jobs j where j.ctid = any(places)));
      end if;
      return query select * from justpg._job_start(places, lease);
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
