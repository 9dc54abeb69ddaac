-- One keyspace with two durabilities, so that what is done to a key is written once.
create table justpg._keyspace (
  expires_at timestamptz not null,
  -- When upkeep next looks at the row, never after expires_at. Indexing this in place of
  -- expires_at keeps an overwrite that extends the expiry a HOT update.
  sweep_at timestamptz not null,
  -- written_at, writer and seen say which invalidations the value already accounts for.
  written_at timestamptz not null default clock_timestamp(),
  writer xid8 not null default pg_current_xact_id(),
  -- -1 is the cache, -2 the claims of its loaders, and 0 and up the durable databases.
  db smallint not null,
  -- 's' is a string.
  kind "char" not null default 's',
  -- A loader's claim, or the value that it filled.
  is_loaded boolean not null default false,
  key bytea not null,
  seen pg_snapshot not null default pg_current_snapshot(),
  -- NULL when there are none, which keeps the row out of the tag index.
  tags text[],
  value bytea,
  -- A key of kind 'h' (hash), 'l' (list), 'e' (set) or 'z' (sorted set) points at its members.
  -- A string that replaced a collection points at it too, until upkeep discards it.
  collection bigint,
  -- A page that is filled to its fillfactor is pruned after every update. In the cache a new row
  -- carries this until its first update, which leaves room for several between prunings.
  padding text,
  primary key (key, db)
) partition by list (db);

-- Compressing a large value takes longer than storing it.
alter table justpg._keyspace alter value set storage external;

-- A value that fits a page stays in its row, rather than being cut into chunks with an index of their own.
create unlogged table justpg._cache partition of justpg._keyspace (padding default repeat(' ', 31)) for values in (-1, -2)
  with (fillfactor = 90, toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_delay = 0,
        toast.autovacuum_vacuum_scale_factor = 0.05, toast.autovacuum_vacuum_cost_delay = 0);

create table justpg._durable_keys partition of justpg._keyspace default
  with (fillfactor = 80, autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_cost_limit = 2000);

create index _keyspace_sweep on justpg._keyspace (sweep_at);
-- For going through one database. An expression, so that no look-up of keys can choose it by mistake.
create index _durable_keys_position on justpg._durable_keys ((int2send(db) || key));
create index _cache_tags on justpg._cache using gin (tags) where tags is not null;

-- Invalidation appends a marker and touches no entry, so writers never wait for each other and
-- work at any isolation level. Reads honour markers until upkeep has removed what they cover.
create unlogged table justpg._cache_markers (
  written_at timestamptz not null default clock_timestamp(),
  writer xid8 not null default pg_current_xact_id(),
  -- -1 marks a key, -2 a tag, and 0 and up a prefix of that many bytes.
  span smallint not null,
  -- Left by a delete that held the key and removed its row. A write that waited for that delete comes after it,
  -- though its snapshot is older, so this hides only what is_loaded.
  only_loaded boolean not null default false,
  name bytea not null
) with (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000,
        autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off);

create index _cache_markers_name on justpg._cache_markers (span, name, written_at, writer);

-- The transaction that last cleared markers. A sequence, since old snapshots must see it too.
create sequence justpg._cache_last_sweep minvalue 0;
select setval('justpg._cache_last_sweep', 0);

-- How far the cache was over its size limit when last measured, less what was evicted since.
create unlogged table justpg._cache_excess (
  only_row boolean primary key default true check (only_row),
  bytes bigint not null,
  measured_at timestamptz not null
);

-- Key prefixes that some process holds in a near cache. One row, so that changes to them
-- conflict at any isolation level and each sees the others.
create table justpg._cache_watches (
  only_row boolean primary key default true check (only_row),
  prefixes bytea[] not null default '{}'
);
insert into justpg._cache_watches default values;

insert into justpg._settings (name, value, type, description) values
  ('cache_max_size', '1 GB', 'size', 'Upkeep evicts cache entries, soonest to expire first, to stay below this size.');
