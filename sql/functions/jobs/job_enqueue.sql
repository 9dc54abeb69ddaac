create or replace function justpg.job_enqueue_many(
  queues text[], payloads jsonb[], run_ats timestamptz[] default null, priorities integer[] default null,
  max_attempts integer[] default null, unique_keys text[] default null, group_keys text[] default null,
  timeouts interval[] default null, metadata jsonb[] default null, depends_on bigint[] default null,
  debounce boolean default false, batch bigint default null, on_parent_failure text default null
) returns setof bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  size constant integer := cardinality(justpg._valid_array('payloads', payloads));
  now constant timestamptz := clock_timestamp();
  has_parents constant boolean := coalesce(cardinality(depends_on) > 0, false);
  needs_success boolean := true;
  new_ids bigint[];
  ids bigint[];
  keyed record;
  job justpg._jobs;
  announced boolean;
begin
  queues := justpg._valid_array('queues', queues, size);
  if num_nonnulls(run_ats, priorities, max_attempts, unique_keys, group_keys, timeouts, metadata, on_parent_failure) > 0 then
    run_ats := justpg._job_options('run_ats', run_ats, size);
    priorities := justpg._job_options('priorities', priorities, size);
    max_attempts := justpg._job_options('max_attempts', max_attempts, size);
    unique_keys := justpg._job_options('unique_keys', unique_keys, size);
    group_keys := justpg._job_options('group_keys', group_keys, size);
    timeouts := justpg._job_options('timeouts', timeouts, size);
    metadata := justpg._job_options('metadata', metadata, size);
    needs_success := on_parent_failure is null
      or justpg._valid_choice('on_parent_failure', on_parent_failure, '{cancel,run}') = 'cancel';
  end if;
  if debounce and (unique_keys is null or array_position(unique_keys, null) is not null) then
    raise exception 'justpg: debounce needs a unique_key' using errcode = '22023';
  end if;

  new_ids := array(select nextval('justpg._job_ids') from (select generate_series(1, size)) n);
  ids := new_ids;

  insert into justpg._jobs
  select * from justpg._job_rows(new_ids, queues, payloads, run_ats, priorities, max_attempts, unique_keys, group_keys,
                                 timeouts, metadata, has_parents, needs_success, now) j
  where j.unique_key is null;

  if array_remove(unique_keys, null) <> '{}' then
    -- In key order, so that two calls cannot deadlock.
    for keyed in
      select j as job, width_bucket(j.id, new_ids) as place
      from justpg._job_rows(new_ids, queues, payloads, run_ats, priorities, max_attempts, unique_keys, group_keys,
                            timeouts, metadata, has_parents, needs_success, now) j
      where j.unique_key is not null
      order by j.queue, j.unique_key, j.id
    loop
      job := justpg._job_insert_unique(keyed.job, debounce);
      ids[keyed.place] := job.id;
      -- The job that stands may be in another group, which a lease may pass over while it is locked.
      announced := job.group_key <> '' and job.state = 'ready' and justpg._job_announce(array[job.queue], array[job.group_key]);
    end loop;
  end if;

  if has_parents then
    perform justpg._job_depend(array(select unnest(ids) intersect select unnest(new_ids)), depends_on);
  end if;
  if batch is not null then
    perform justpg._job_join_batch(batch, ids, depends_on, new_ids);
  end if;
  -- A job that is not ready gets its group a turn when it wakes.
  if has_parents then
    group_keys := null;
  elsif '' <> any(group_keys collate "C") and now < any(run_ats) then
    group_keys := array(select case when u.run_at > now then null else u.group_key end
                        from unnest(group_keys, run_ats) u (group_key, run_at));
  end if;
  announced := justpg._job_announce(queues collate "C", group_keys);
  return query select unnest(ids);
end $$;

comment on function justpg.job_enqueue_many(text[], jsonb[], timestamptz[], integer[], integer[], text[], text[],
                                            interval[], jsonb[], bigint[], boolean, bigint, text) is
  'job_enqueue for each entry of the arrays, all or nothing. Returns the ids in order. depends_on and what follows it apply to every job.';

create or replace function justpg.job_enqueue_many(
  queue text, payloads jsonb[], run_at timestamptz default null, priority integer default 0,
  max_attempts integer default 25, group_key text default null, depends_on bigint[] default null,
  timeout interval default null, batch bigint default null, on_parent_failure text default null, metadata jsonb default null
) returns setof bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  size constant integer[] := array[cardinality(justpg._valid_array('payloads', payloads))];
begin
  return query select * from justpg.job_enqueue_many(
    array_fill(justpg._valid_name('queue', queue), size), payloads,
    case when run_at is not null then array_fill(run_at, size) end,
    case when priority <> 0 then array_fill(priority, size) end,
    case when max_attempts <> 25 then array_fill(max_attempts, size) end,
    null,
    case when group_key is not null then array_fill(justpg._valid_name('group_key', group_key), size) end,
    case when timeout is not null then array_fill(timeout, size) end,
    case when metadata is not null then array_fill(metadata, size) end,
    depends_on, false, batch, on_parent_failure);
end $$;

comment on function justpg.job_enqueue_many(text, jsonb[], timestamptz, integer, integer, text, bigint[], interval,
                                            bigint, text, jsonb) is
  'Enqueues one job for each payload, all on one queue with the same options. Returns the ids in order.';

create or replace function justpg.job_enqueue(
  queue text, payload jsonb, run_at timestamptz default null, priority integer default 0,
  max_attempts integer default 25, unique_key text default null, group_key text default null,
  depends_on bigint[] default null, debounce boolean default false, timeout interval default null,
  batch bigint default null, on_parent_failure text default null, metadata jsonb default null
) returns bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg.job_enqueue_many(array[queue], array[payload], array[run_at], array[priority], array[max_attempts],
    array[unique_key], array[group_key], array[timeout], array[metadata], depends_on, debounce, batch, on_parent_failure);
end $$;

comment on function justpg.job_enqueue is
  'Adds a job, which exists once the transaction commits, and returns its id. Higher priority runs first. A job with this unique_key that has not started gives its own id, and with debounce takes this payload and run_at. on_parent_failure is cancel (the default) or run.';
