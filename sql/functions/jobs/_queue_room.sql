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
