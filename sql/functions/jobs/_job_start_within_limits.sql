-- Starts jobs within the queue's limits, groups first. The caller has entered the queue.
create or replace function justpg._job_start_within_limits(
  settings justpg._queues, first_turn timestamptz, wanted integer, lease interval
) returns setof justpg._leased_job language plpgsql as $$
declare
  limits constant record := justpg._queue_room(settings);
  room constant integer := least(wanted, limits.room);
  job justpg._leased_job;
  started bigint[] := '{}';
begin
  if first_turn is not null then
    for job in select * from justpg._job_take_turns(settings, first_turn, room, lease) loop
      started := array_append(started, job.id);
      return next job;
    end loop;
  end if;
  for job in select * from justpg._job_start_ungrouped(settings.queue, room - cardinality(started), lease, false) loop
    started := array_append(started, job.id);
    return next job;
  end loop;
  if cardinality(started) = 0 then
    return;
  end if;

  if settings.concurrency is not null or settings.group_concurrency is not null then
    perform justpg._queue_record_lease(settings.queue,
      case when limits.running is not null then limits.running || started end);
  end if;
  if settings.rate is not null then
    perform justpg.rl_hit(justpg._job_rate_key(settings.queue, ''), settings.rate, settings.rate_period,
                          cardinality(started), settings.rate_algorithm);
  end if;
end $$;
