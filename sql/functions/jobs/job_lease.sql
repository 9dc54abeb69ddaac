create or replace function justpg._job_start_ungrouped(queue text, wanted integer, lease interval)
returns setof justpg._leased_job language plpgsql as $$
declare
  taken record;
begin
  while wanted > 0 loop
    taken := justpg._job_take(queue, '', wanted);
    if taken.places <> '{}' then
      return query select * from justpg._job_start(taken.places, lease);
      wanted := wanted - cardinality(taken.places);
    end if;
    exit when not taken.passed_over;
  end loop;
end $$;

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
  for job in select * from justpg._job_start_ungrouped(settings.queue, room - cardinality(started), lease) loop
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

create or replace function justpg.job_lease(queue text, count integer default 1, lease interval default '30 seconds')
returns table (id bigint, token bigint, payload jsonb, attempt integer)
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_bitmapscan = off set enable_sort = off as $$
begin
  return query select j.id, j.token, j.payload, j.attempt from justpg._job_lease(queue, count, lease) j;
end $$;

comment on function justpg.job_lease is
  'Starts up to count jobs, within the queue''s limits, and holds them for lease. It also takes back expired leases and wakes scheduled jobs. Commit before working on them.';

create or replace function justpg.job_lease_details(queue text, count integer default 1, lease interval default '30 seconds')
returns table (id bigint, token bigint, payload jsonb, attempt integer, max_attempts integer, group_key text,
               timeout interval, metadata jsonb)
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_bitmapscan = off set enable_sort = off as $$
begin
  return query select * from justpg._job_lease(queue, count, lease);
end $$;

comment on function justpg.job_lease_details is 'job_lease, with more of each job''s columns.';
