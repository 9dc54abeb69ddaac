-- NOTIFY holds a cluster-wide lock across its transaction's WAL flush. While a relay runs,
-- publishers append here instead, one row a call, and the relay notifies for them.
create unlogged table justpg._outbox (
  id bigint generated always as identity (sequence name justpg._outbox_ids) primary key,
  writer xid8 not null default pg_current_xact_id(),
  -- 't' is text, 'b' is bytes in base64, and 's' is an internal signal.
  kind "char" not null,
  channels text[] not null,
  payloads text[] not null
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off);

-- Rows live for milliseconds: compressing them, or moving a batch out of line, only costs time.
alter table justpg._outbox
  alter channels set storage external, alter payloads set storage external, set (toast_tuple_target = 8160);

-- Until when, in microseconds since 1970, the relay has promised to drain the outbox. 0 says that
-- it stopped with the outbox empty. A sequence, since every snapshot must see the latest value.
create sequence justpg._relay_lease minvalue 0;
select setval('justpg._relay_lease', 0);

-- A row here makes its transaction drain the outbox as it commits, in place of a lost relay.
create unlogged table justpg._outbox_rescues (writer xid8 primary key default pg_current_xact_id());

-- What a relay carries from one of its transactions to the next.
create type justpg._relay as (
  lease bigint,
  -- No row can appear at or below after_id, so scans skip the dead rows there. It moves up to
  -- next_after_id once the writers that were open when that id was drawn have ended.
  after_id bigint,
  next_after_id bigint,
  open_writers text[],
  writers_read_at timestamptz,
  batch integer,
  -- How many more steps take one row each.
  singles integer,
  busy_at timestamptz,
  -- Seconds to sleep before the next step; NULL ends the relay.
  pause double precision
);

-- What each invalidating table with partitions or children was made of, when upkeep last looked.
create unlogged table justpg._seen_trees (relid oid primary key, marks text[] not null);

-- The same for all of pg_inherits: its children, the sum of its write counters, and how many of its counted
-- deletions are accounted for.
create unlogged table justpg._seen_links (
  children oid[] not null,
  writes bigint not null,
  removals bigint not null,
  -- Whether any went unexplained since partitioned tables were last invalidated for one, and pg_trigger's deletions then.
  unexplained boolean not null,
  trigger_removals bigint not null
);
