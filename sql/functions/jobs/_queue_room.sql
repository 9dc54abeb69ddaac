create or replace function justpg._job_rate_key(queue text, group_key text)
returns text language sql immutable as $$
  select 'justpg:jobs:' || length(queue)::text || ':' || queue || ':' || group_key
$$;

-- How many jobs the queue's own limits let start now. If none, free_at is when the rate allows one;
-- it is null where a running job has to stop first.
create or replace function justpg._queue_room(settings justpg._queues, out room integer, out free_at timestamptz)
language plpgsql as $$
declare
  allowance record;
begin
  if settings.concurrency is not null then
    room := greatest(0, settings.concurrency - (
      select count(*) from justpg._jobs j where j.due_at is not null and j.queue = settings.queue and j.state = 'running'));
  end if;
  if settings.rate is not null and room is distinct from 0 then
    select * into allowance
    from justpg.rl_peek(justpg._job_rate_key(settings.queue, ''), settings.rate, settings.rate_period, 1, settings.rate_algorithm);
    room := least(room, allowance.remaining);
    free_at := clock_timestamp() + allowance.retry_after;
  end if;
end $$;
