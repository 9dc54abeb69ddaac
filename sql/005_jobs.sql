create type justpg._job_state as enum ('scheduled', 'waiting', 'ready', 'running', 'completed', 'dead', 'cancelled');

create sequence justpg._job_ids;
create sequence justpg._job_tokens;

-- Jobs that have not finished. No trigger, check or foreign key: each would be paid for on every job.
create table justpg._jobs (
  id bigint primary key with (fillfactor = 50, deduplicate_items = off), -- with room for the entry that a lease adds
  token bigint, -- of the latest lease; null until the job first starts
  run_at timestamptz not null,
  due_at timestamptz, -- when a lease must look at the job again; null exactly while it is ready
  created_at timestamptz not null,
  started_at timestamptz,
  timeout interval,
  state justpg._job_state not null,
  rank integer not null, -- minus the priority, so that one row comparison can resume a scan
  attempt integer not null,
  max_attempts integer not null,
  needs_success boolean not null, -- whether a failed parent cancels the job
  ahead boolean, -- whether the latest lease took the job before its worker had room for it
  queue text collate "C" not null,
  group_key text collate "C" not null, -- empty for none
  unique_key text collate "C",
  payload jsonb not null,
  metadata jsonb,
  errors jsonb
) with (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 5000, autovacuum_vacuum_cost_delay = 0,
        vacuum_index_cleanup = on, vacuum_truncate = off);

-- No two predicates follow from one query, so the planner has no choice to get wrong.
-- Keys that end in id never repeat, so looking for duplicates in a full page would be wasted.
create index _jobs_ready on justpg._jobs (queue, group_key, rank, run_at, id) with (fillfactor = 100, deduplicate_items = off)
  where due_at is null;
create index _jobs_due on justpg._jobs (queue, state, due_at, id) with (deduplicate_items = off) where due_at is not null;
create index _jobs_grouped on justpg._jobs (queue, group_key, state, (token is null), id) where group_key <> '';
-- One job that has not started for each key. A started one never returns to that slot.
create unique index _jobs_unique on justpg._jobs (queue, unique_key, (case when token is null then 0 else id end))
  where unique_key is not null;

create table justpg._finished_jobs (
  id bigint primary key,
  run_at timestamptz not null,
  created_at timestamptz not null,
  started_at timestamptz,
  finished_at timestamptz not null,
  timeout interval,
  state justpg._job_state not null,
  rank integer not null,
  attempt integer not null,
  max_attempts integer not null,
  needs_success boolean not null,
  queue text collate "C" not null,
  group_key text collate "C" not null,
  unique_key text collate "C",
  payload jsonb not null,
  metadata jsonb,
  errors jsonb,
  result jsonb
) with (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_limit = 2000, vacuum_index_cleanup = on);

create index _finished_jobs_age on justpg._finished_jobs (queue, state, finished_at, id) with (deduplicate_items = off);

-- Heartbeats and progress stay off the job's row: a change to it would abort a handler
-- that completes the job in a REPEATABLE READ transaction.
-- A job gets a second row while an open transaction holds its first, and the latest call counts.
create table justpg._job_extensions (
  job_id bigint not null,
  token bigint not null,
  extended_at timestamptz not null,
  expires_at timestamptz not null
) with (fillfactor = 80);

alter table justpg._job_extensions replica identity full;
create index _job_extensions_job on justpg._job_extensions (job_id);

create table justpg._job_progress (
  job_id bigint primary key,
  progress jsonb not null
) with (fillfactor = 80);

-- The unique keys of running jobs. Inserting here decides between two leases that want one key.
create table justpg._job_running_keys (
  queue text collate "C",
  unique_key text collate "C",
  primary key (queue, unique_key)
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

-- Groups in line for a turn. Writers only append, so they share no row; a lease merges a group's rows.
create table justpg._job_turns (
  due_at timestamptz not null,
  placed_by xid8 not null default pg_current_xact_id(),
  from_id bigint, -- no job that placed_by made ready has a lower id; null if it made none
  queue text collate "C" not null,
  group_key text collate "C" not null
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000, autovacuum_vacuum_cost_delay = 0,
        vacuum_index_cleanup = on, vacuum_truncate = off);

alter table justpg._job_turns replica identity full;
create index _job_turns_due on justpg._job_turns (queue, due_at);
-- The predicate is always true. It keeps a scan of the line from choosing this index.
create index _job_turns_group on justpg._job_turns (group_key, queue, due_at) where group_key is not null;
create index _job_turns_news on justpg._job_turns ((queue || group_key), placed_by) where from_id is not null;

create table justpg._job_dependencies (
  job_id bigint not null,
  parent_id bigint not null,
  outcome justpg._job_state, -- null until the parent finishes
  result jsonb -- filled only when the parent leaves the history before the child is done
);

alter table justpg._job_dependencies replica identity full;
-- Here too the predicates are always true, and tie each index to look-ups by its first column.
create unique index _job_dependencies_parent on justpg._job_dependencies (parent_id, job_id) where parent_id is not null;
create index _job_dependencies_child on justpg._job_dependencies (job_id, outcome) where job_id is not null;

-- A batch is a job whose parents are its members.
create table justpg._job_batches (
  job_id bigint primary key,
  open boolean not null
);

-- Jobs whose end somebody waits to hear of.
create table justpg._job_watches (
  job_id bigint primary key
);

-- Jobs to look at again after this row commits, left by a transaction that could not see
-- or lock all it needed. The next lease on the queue, or upkeep, does so.
create table justpg._job_reviews (
  job_id bigint not null,
  due_at timestamptz not null,
  queue text collate "C" not null
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000, vacuum_index_cleanup = on,
        vacuum_truncate = off);

alter table justpg._job_reviews replica identity full;
create index _job_reviews_due on justpg._job_reviews (queue, due_at);

-- Only queues that were configured or paused have a row. Null means the default.
create table justpg._queues (
  queue text collate "C" primary key,
  paused boolean not null default false,
  concurrency integer,
  group_concurrency integer,
  rate integer,
  rate_period interval,
  group_rate integer,
  group_rate_period interval,
  rate_algorithm text,
  backoff interval,
  max_backoff interval,
  retention interval
);

-- The names of the queues that have jobs, and when their history needs a look. Writers only append; upkeep merges.
create table justpg._queue_marks (
  used_at timestamptz not null default clock_timestamp(),
  sweep_at timestamptz not null default clock_timestamp(),
  default_retention interval, -- if sweep_at rests on the job_retention setting, its value then
  queue text collate "C" not null
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_index_cleanup = on,
        vacuum_truncate = off);

alter table justpg._queue_marks replica identity full;
create index _queue_marks_queue on justpg._queue_marks (queue);
create index _queue_marks_sweep on justpg._queue_marks (sweep_at);
create index _queue_marks_retention on justpg._queue_marks (default_retention) where default_retention is not null;

-- What the limits of a group, or with an empty group_key of a queue, remember between leases. Every lease under a limit
-- writes its queue's newest row, so that one with an older snapshot fails rather than miscounts.
create table justpg._job_gates (
  queue text collate "C",
  group_key text collate "C",
  version bigint, -- rises with each write, so that the newest is found ahead of any number of dead ones
  running bigint[], -- includes every running job; null while an index finds them as quickly
  first_id bigint, -- of a group that runs in order; null while an index finds its first job as quickly
  unseen xid8[], -- with unseen_from and all after it, the transactions that first_id takes no account of
  unseen_from xid8,
  rate integer,
  rate_period bigint,
  rate_algorithm "char",
  rate_state justpg._rl_state,
  sweep_at bigint, -- in microseconds, as rate_state's times are; null for a queue's own
  primary key (queue, group_key, version)
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000, vacuum_truncate = off);

create index _job_gates_sweep on justpg._job_gates (sweep_at) where sweep_at is not null;

create table justpg._job_schedules (
  name text collate "C" primary key,
  cron text not null,
  time_zone text not null,
  missed text not null,
  queue text collate "C" not null,
  payload jsonb not null,
  priority integer not null,
  max_attempts integer,
  unique_key text,
  timeout interval,
  next_run_at timestamptz not null,
  last_run_at timestamptz
);

create index _job_schedules_due on justpg._job_schedules (next_run_at);
create index _job_schedules_queue on justpg._job_schedules (queue);

create type justpg._leased_job as (
  id bigint,
  token bigint,
  payload jsonb,
  attempt integer,
  max_attempts integer,
  group_key text,
  timeout interval,
  metadata jsonb
);

-- Where this connection resumes a scan whose start is buried under dead index entries.
create type justpg._job_cursor as (
  line text,
  rank integer,
  at timestamptz, -- null while scanning from the start
  id bigint,
  scanned_at timestamptz, -- when the last scan from the start began
  scan_took interval,
  rescan_at timestamptz,
  pages_before bigint
);

insert into justpg._settings (name, value, type, description) values
  ('job_retention', '24 hours', 'interval', 'How long completed and cancelled jobs are kept, unless their queue sets its own.');
