-- One branch for each state, so that a filter on state or queue is an index range.
create or replace view justpg._all_jobs as
  with live as not materialized (
    select j.state as stored_state, j.due_at, j.rank, j.id, j.queue, j.attempt, j.max_attempts, j.payload,
      null::jsonb as result, j.errors, j.group_key, j.unique_key, j.metadata, j.timeout, j.run_at, j.created_at,
      j.started_at, null::timestamptz as finished_at, j.token
    from justpg._jobs j
  ), finished as not materialized (
    select f.state, null::timestamptz, f.rank, f.id, f.queue, f.attempt, f.max_attempts, f.payload,
      f.result, f.errors, f.group_key, f.unique_key, f.metadata, f.timeout, f.run_at, f.created_at,
      f.started_at, f.finished_at, null::bigint
    from justpg._finished_jobs f
  )
  select 'ready' as state, * from live where due_at is null
  union all select 'ready', * from live where stored_state = 'scheduled' and due_at <= statement_timestamp()
  union all select 'scheduled', * from live where stored_state = 'scheduled' and due_at > statement_timestamp()
  union all select 'waiting', * from live where stored_state = 'waiting' and due_at is not null
  union all select 'running', * from live where stored_state = 'running' and due_at is not null
  union all select 'completed', * from finished where state = 'completed'
  union all select 'dead', * from finished where state = 'dead'
  union all select 'cancelled', * from finished where state = 'cancelled';

create or replace view justpg.jobs as
  select j.id, j.queue, j.state, j.attempt, j.max_attempts, -j.rank as priority, j.payload, j.result,
    coalesce(j.errors, '[]') as errors,
    (select p.progress from justpg._job_progress p where p.job_id = j.id) as progress,
    nullif(j.group_key, '') as group_key, j.unique_key, j.metadata, j.timeout,
    j.run_at, j.created_at, j.started_at, j.finished_at,
    case when j.state = 'running' then
      coalesce((select e.expires_at from justpg._job_extensions e where e.job_id = j.id and e.token = j.token), j.due_at)
    end as lease_expires_at
  from justpg._all_jobs j;

comment on view justpg.jobs is
  'Every job, live or in the history. state is scheduled, waiting, ready, running, completed, dead or cancelled. errors holds the last 25, oldest first.';

create or replace view justpg.jobs_dead_letter as
  select j.*, j.errors -> -1 ->> 'error' as last_error from justpg.jobs j where j.state = 'dead';

comment on view justpg.jobs_dead_letter is
  'Jobs that failed for good. They stay until job_redrive or job_delete.';

create or replace view justpg.job_dependencies as
  select d.job_id, d.parent_id,
    coalesce((select case when j.state = 'scheduled' and j.due_at <= statement_timestamp() then 'ready' else j.state end
              from justpg._jobs j where j.id = d.parent_id),
             (select f.state from justpg._finished_jobs f where f.id = d.parent_id), d.outcome)::text as parent_state,
    coalesce((select f.result from justpg._finished_jobs f where f.id = d.parent_id), d.result) as parent_result
  from justpg._job_dependencies d;

comment on view justpg.job_dependencies is
  'Each job''s parents, with their states and results. A batch''s parents are its members.';

create or replace view justpg.job_batches as
  select b.job_id as id, b.open, m.total, m.pending, m.completed, m.dead, m.cancelled
  from justpg._job_batches b
  cross join lateral (
    select count(*) as total, count(*) filter (where d.outcome is null) as pending,
      count(*) filter (where d.outcome = 'completed') as completed, count(*) filter (where d.outcome = 'dead') as dead,
      count(*) filter (where d.outcome = 'cancelled') as cancelled
    from justpg._job_dependencies d where d.job_id = b.job_id
  ) m;

comment on view justpg.job_batches is 'Each batch, with how many of its members are pending or ended each way.';

-- Steps from one name to the next through each index, so the cost follows the queues and not the jobs.
create or replace view justpg._finished_queues as
  with recursive names (queue) as (
    (select f.queue from justpg._finished_jobs f order by f.queue limit 1)
    union all
    select (select f.queue from justpg._finished_jobs f where f.queue > n.queue order by f.queue limit 1)
    from names n where n.queue is not null
  )
  select queue from names where queue is not null;

create or replace view justpg._queue_names as
  with recursive live (queue) as (
    select '' collate "C"
    union all
    select least((select j.queue from justpg._jobs j where j.due_at is null and j.queue > l.queue order by j.queue limit 1),
                 (select j.queue from justpg._jobs j where j.due_at is not null and j.queue > l.queue order by j.queue limit 1))
    from live l where l.queue is not null
  )
  select queue from live where queue <> ''
  union select queue from justpg._finished_queues
  union select queue from justpg._queues
  union select queue from justpg._job_schedules;

create or replace view justpg.queues as
  select n.queue, coalesce(q.paused, false) as paused, q.concurrency, q.group_concurrency, q.rate, q.rate_period,
    q.group_rate, q.group_rate_period, q.rate_algorithm, q.backoff, q.max_backoff, q.retention
  from justpg._queue_names n
  left join justpg._queues q on q.queue = n.queue;

comment on view justpg.queues is
  'Every queue that has jobs, settings or a schedule. A NULL setting is the default: no limit, a backoff from 1 second to 1 hour, and the job_retention setting.';
