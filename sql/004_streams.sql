-- An append lands here and takes no lock. It gets its seq only after it commits, when a reader or upkeep moves it to
-- _stream_entries: a number drawn at insert would let a reader pass an entry that commits late.
create table justpg._stream_pending (
  id bigint generated always as identity,
  writer xid8 not null default pg_current_xact_id(),
  created_at timestamptz not null default clock_timestamp(),
  stream text collate "C" not null,
  payload jsonb not null,
  primary key (stream, id)
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off);

-- Finds late commits. On a hash, so that no plan can take it for the primary key.
create index _stream_pending_writer on justpg._stream_pending (hashtextextended(stream, 0), writer);

-- A rollback does not take back numbers drawn from a sequence, so it can make a reader repeat entries but never skip one.
create sequence justpg._stream_seq;

create table justpg._stream_entries (
  seq bigint not null,
  -- Counts 1, 2, 3 in each stream, which makes length and lag a subtraction.
  ordinal bigint not null,
  created_at timestamptz not null,
  stream text collate "C" not null,
  payload jsonb not null,
  primary key (stream, seq)
) with (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_limit = 2000);

-- Each stream and each group has a row that never changes, and one that changes all the time. The second has `turn`
-- in its key, which rises with every update: while an old snapshot keeps dead versions, the live one is still the
-- first that a backward index scan meets.
create table justpg._streams (name text collate "C" primary key);

create table justpg._stream_states (
  stream text collate "C" not null,
  turn bigint not null default 0,
  last_seq bigint not null default 0,
  last_ordinal bigint not null default 0,
  trimmed_seq bigint not null default 0,
  trimmed_ordinal bigint not null default 0,
  -- Every pending row up to this id that this snapshot saw has been moved, so scans can skip those dead rows.
  -- Transaction ids mean nothing after a restore, so this holds only for the server run that began at moved_in.
  moved_id bigint,
  moved_snapshot pg_snapshot,
  moved_in timestamptz,
  max_length bigint,
  max_age interval,
  sweep_at timestamptz,
  -- A deleted stream keeps this row, to tell readers what they missed.
  deleted boolean not null default false,
  primary key (stream, turn)
) with (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_threshold = 1000, vacuum_truncate = off);

create index _stream_states_sweep on justpg._stream_states (sweep_at) where sweep_at is not null;

create table justpg._stream_groups (
  id bigint generated always as identity,
  stream text collate "C" not null,
  name text collate "C" not null,
  primary key (stream, name)
);

create table justpg._stream_cursors (
  group_id bigint not null,
  turn bigint not null default 0,
  last_seq bigint not null,
  last_ordinal bigint not null,
  -- No lease of the group expires before this.
  retry_at timestamptz not null default 'infinity',
  primary key (group_id, turn)
) with (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_threshold = 1000, vacuum_truncate = off);

-- Entries that a group has been given and has not acknowledged.
create table justpg._stream_leases (
  group_id bigint not null,
  seq bigint not null,
  expires_at timestamptz not null,
  attempt integer not null default 1,
  -- seq first: on an empty table the planner would use a leading group_id alone, and keep that plan.
  primary key (seq, group_id)
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off);

-- The predicate is always true. It keeps look-ups by seq off this index.
create index _stream_leases_expiry on justpg._stream_leases (group_id, expires_at) where attempt > 0;
