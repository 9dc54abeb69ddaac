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
