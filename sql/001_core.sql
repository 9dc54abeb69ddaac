comment on schema justpg is 'Cache, events, jobs, rate limits, sessions and locks. Names that start with an underscore are internal.';

-- Each feature's migration declares its settings here, with their defaults.
create table justpg._settings (
  name text primary key,
  value text not null,
  type text not null check (type in ('integer', 'interval', 'size')),
  description text not null
);

insert into justpg._settings (name, value, type, description) values
  ('warn_dead_rows', '5000000', 'integer', 'health() warns when a table has more dead rows than this, and more than live ones.'),
  ('warn_job_wait', '5 minutes', 'interval', 'health() warns when a job has been ready for longer than this.'),
  ('warn_lock_wait', '1 second', 'interval', 'health() warns when a call has waited for a lock for longer than this.'),
  ('warn_notify_queue_size', '64 MB', 'size', 'health() warns when listeners have left more notifications unread than this.'),
  ('warn_outbox_rows', '100000', 'integer', 'health() warns when more publishing calls than this wait for the relay.'),
  ('warn_stream_wait', '5 minutes', 'interval', 'health() warns when a consumer group has left an entry unacknowledged for longer than this.'),
  ('warn_transaction_time', '5 minutes', 'interval', 'health() warns when a transaction has held vacuum back for longer than this.'),
  ('warn_upkeep_delay', '3 minutes', 'interval', 'health() fails when upkeep has not run for this long, and warns when a task has had a backlog for this long.'),
  ('warn_vacuum_held_xids', '1000000', 'integer', 'health() warns when anything holds vacuum back by more transactions than this.'),
  ('warn_xid_age', '750000000', 'integer', 'health() warns when a database has gone unfrozen for more transactions than this, and fails at twice as many.');

-- Upkeep's two clocks, in microseconds since 1970: until when its latest caller has the turn, and when every
-- task had last been run. Setting an unlogged sequence writes no WAL and takes no transaction id, which no
-- table can offer. PostgreSQL 14 has only logged sequences.
do $$
begin
  execute format('create %1$s sequence justpg._upkeep_turn; create %1$s sequence justpg._upkeep_round',
                 case when current_setting('server_version_num')::integer >= 150000 then 'unlogged' end);
end $$;

-- Tasks that have failed or fallen behind. A row changes only when its task's condition does.
create unlogged table justpg._upkeep_troubles (
  task text primary key,
  failed_at timestamptz,
  error text,
  failing_since timestamptz,
  behind_since timestamptz
);

-- What a key's or a queue's rate limit remembers, and its answer to the latest request. Times are microseconds
-- since 1970, so that no time zone can change the length of a period.
create type justpg._rl_state as (
  decided_at bigint,
  expires_at bigint,     -- when the whole allowance is back
  used bigint,
  granted bigint,        -- how many of the request's hits were allowed
  retry_after bigint,    -- the wait of those that were not; null if no wait is long enough
  slack bigint,          -- bucket: what rounding added to expires_at, in 1/max microseconds
  log_expiries bigint[], -- sliding: when each counted hit leaves the window, oldest first
  log_costs bigint[]
);
