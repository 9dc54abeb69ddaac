-- Ids are never used again, so the members of a deleted key cannot come back.
create sequence justpg._collection_ids;

-- Like the keyspace, both tables are unlogged for the cache, so a crash empties all three together.
-- Their indexes leave out db and share no first column: each query can use only the one meant for it.
create table justpg._collections (
  id bigint not null,
  -- writes / 32. Moving the row in its index now and then keeps a transaction that writes one
  -- collection many times from walking all the versions that it has made.
  epoch bigint not null default 0,
  writes bigint not null default 0,
  size bigint not null default 0,
  -- Every member's place is between these.
  head bigint not null default 1,
  tail bigint not null default 0,
  db smallint not null
) partition by list (db);

create unlogged table justpg._cache_collections partition of justpg._collections (primary key (id, epoch))
  for values in (-1) with (fillfactor = 70, autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_limit = 2000);
create table justpg._durable_collections partition of justpg._collections (primary key (id, epoch))
  default with (fillfactor = 70, autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_limit = 2000);

create table justpg._members (
  collection bigint not null,
  -- The order of a list. For the others, the order of arrival, which scans use as their cursor.
  place bigint not null,
  -- The collection again, in a sorted set.
  ranking bigint,
  score double precision,
  db smallint not null,
  -- See _member_label. NULL in a list.
  label bytea,
  -- The name, if the label does not hold all of it.
  long_name bytea,
  value bytea
) partition by list (db);

create unlogged table justpg._cache_members partition of justpg._members (primary key (collection, place))
  for values in (-1) with (fillfactor = 90, autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0);
create table justpg._durable_members partition of justpg._members (primary key (collection, place))
  default with (fillfactor = 90, autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_limit = 2000);

create unique index _cache_members_label on justpg._cache_members (label) where label is not null;
create unique index _durable_members_label on justpg._durable_members (label) where label is not null;
create index _members_score on justpg._members (ranking, score, label) where ranking is not null;

-- Collections whose key has gone. Upkeep removes their members, so deleting a key of any size is quick.
create table justpg._discarded_collections (
  id bigint primary key,
  db smallint not null
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

-- A collection as one call sees it. id is NULL, and size 0, if the key is missing.
create type justpg._collection as (db smallint, key bytea, id bigint, writes bigint, size bigint, head bigint, tail bigint);

-- The members of a sorted set from (low, low_label) up to, but not including, (high, high_label).
create type justpg._score_range as (low double precision, low_label bytea, high double precision, high_label bytea);

-- A Redis command on one of its keys. number is its place in the batch.
create type justpg._redis_call as (key bytea, number integer, command text, args bytea[], protocol integer);

-- What such a command does. A value or an expiry changes only that, and both together replace whatever the key held.
-- An expiry that has passed removes the key.
create type justpg._redis_outcome as (reply bytea, value bytea, expires_at timestamptz);

-- Redis clients expect SCAN's cursor to be a number, so the key that it stands for is kept here.
create unlogged table justpg._scan_cursors (
  id bigint primary key,
  expires_at timestamptz not null,
  next_key bytea not null
);
create index _scan_cursors_expiry on justpg._scan_cursors (expires_at);
