create or replace function justpg._job_lease(queue text, count integer, lease interval)
returns setof justpg._leased_job language plpgsql as $$
#variable_conflict use_variable
declare
  settings justpg._queues;
  first_turn timestamptz;
  limited boolean;
begin
  queue := justpg._valid_name('queue', queue);
  count := justpg._in_range('count', count, 1, 100000);
  lease := justpg._valid_duration('lease', lease);

  first_turn := justpg._job_run_timers(queue, greatest(1000, 2 * count));
  select * into settings from justpg._queues q where q.queue = queue;
  if settings.paused then
    return;
  end if;
  settings.queue := queue;
  limited := settings.concurrency is not null or settings.rate is not null;

  if (limited or first_turn is not null) and justpg._queue_enter(queue) then
    return query select * from justpg._job_start_within_limits(settings, first_turn, count, lease);
  elsif not limited then
    return query select * from justpg._job_start_ungrouped(queue, count, lease);
  end if;
end $$;
