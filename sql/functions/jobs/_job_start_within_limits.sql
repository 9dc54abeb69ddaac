-- Starts jobs within the queue's limits, groups first. The caller has entered the queue.
create or replace function justpg._job_start_within_limits(
  settings justpg._queues, first_turn timestamptz, wanted integer, lease interval
) returns setof justpg._leased_job language plpgsql as $$
declare
  limited constant boolean := coalesce(settings.concurrency, settings.group_concurrency, settings.rate, settings.group_rate) is not null;
  limits record;
  job justpg._leased_job;
  started bigint[] := '{}';
begin
  if limited then
    limits := justpg._job_gate_open(settings, '');
    wanted := least(wanted, limits.room);
  end if;
  if first_turn is not null then
    for job in select * from justpg._job_take_turns(settings, first_turn, wanted, lease) loop
      started := array_append(started, job.id);
      return next job;
    end loop;
  end if;
  for job in select * from justpg._job_start_ungrouped(settings.queue, wanted - cardinality(started), lease, false) loop
    started := array_append(started, job.id);
    return next job;
  end loop;
  if limited and cardinality(started) > 0 then
    perform justpg._job_gate_pass(limits.gate, started);
  end if;
end $$;
