create or replace function justpg._job_rate_key(queue text, group_key text)
returns text language sql immutable as $$
  select 'justpg:jobs:' || length(queue)::text || ':' || queue || ':' || group_key
$$;

-- The ids of a queue's running jobs. Where its index is full of dead entries, the last lease's list
-- gives the same answer sooner.
create or replace function justpg._queue_running(queue text)
returns bigint[] language plpgsql as $$
#variable_conflict use_variable
declare
  scan constant justpg._job_cursor := justpg._job_cursor_open(e'running\n' || queue, false);
  ids bigint[];
  kept boolean;
begin
  if scan.at is not null then
    ids := (select g.running from justpg._queue_gates g where g.queue = queue order by g.leases desc limit 1);
    if ids is not null then
      return array(select j.id from justpg._jobs j where j.id = any(ids) and j.state = 'running');
    end if;
  end if;
  ids := array(select j.id from justpg._jobs j where j.due_at is not null and j.queue = queue and j.state = 'running');
  kept := justpg._job_cursor_save(scan, 6 + cardinality(ids) / 40, null, scan.scanned_at, null);
  return ids;
end $$;

-- How many jobs the queue's own limits let start now. If none, free_at is when the rate allows one;
-- it is null where a running job has to stop first.
create or replace function justpg._queue_room(
  settings justpg._queues, out room integer, out free_at timestamptz, out running bigint[]
) language plpgsql as $$
declare
  allowance record;
begin
  if settings.concurrency is not null then
    running := justpg._queue_running(settings.queue);
    room := greatest(0, settings.concurrency - cardinality(running));
  end if;
  if settings.rate is not null and room is distinct from 0 then
    select * into allowance
    from justpg.rl_peek(justpg._job_rate_key(settings.queue, ''), settings.rate, settings.rate_period, 1, settings.rate_algorithm);
    room := least(room, allowance.remaining);
    free_at := clock_timestamp() + allowance.retry_after;
  end if;
end $$;
