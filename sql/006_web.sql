-- Rate limits, sessions and locks.

-- Unlogged: a crash hands every key a fresh allowance, and no hit waits for the disk.
create unlogged table justpg._rate_limits (
  period bigint not null,
  sweep_at bigint not null,
  -- max, cost and places are the latest batch's, since ON CONFLICT and RETURNING see only columns.
  max bigint,
  cost bigint,
  algorithm "char" not null,
  key text collate "C" not null,
  state justpg._rl_state,
  places integer[],
  -- A page that is filled to its fillfactor is pruned after every update. Dropping this at a row's first
  -- update leaves room for many between prunings.
  padding text default repeat(' ', 120),
  primary key (key, period, algorithm)
) with (
  fillfactor = 70,
  autovacuum_vacuum_scale_factor = 0.05,
  autovacuum_vacuum_cost_delay = 0,
  vacuum_truncate = false
);

-- Stored as it is, a state's fields can be read without copying it. It stays under 2 kB.
alter table justpg._rate_limits alter state set storage plain;

create index _rate_limits_sweep on justpg._rate_limits (sweep_at);

-- An ended session stays for a while as a row without data, so that session_save cannot revive it.
create table justpg._sessions (
  token_hash bytea primary key,
  id uuid not null,                -- names the session in lists, where the token must not appear
  created_at timestamptz not null,
  expires_at timestamptz not null, -- slides on use, so no index may cover it
  deadline timestamptz not null,   -- the absolute expiry
  slide_at timestamptz not null,   -- before this, a touch is not worth a write
  sweep_at timestamptz not null,
  ttl interval,                    -- null when a framework sets the expiry through session_save
  max_age interval,
  user_id text collate "C",
  data jsonb
) with (
  fillfactor = 80,
  autovacuum_vacuum_scale_factor = 0.05,
  autovacuum_vacuum_cost_limit = 2000,
  vacuum_truncate = false
);

create index _sessions_sweep on justpg._sessions (sweep_at);
create index _sessions_user on justpg._sessions (user_id) where user_id is not null;
-- Without a pending list, no login or search pays for the writes of others.
create index _sessions_data on justpg._sessions using gin (data jsonb_path_ops)
  with (fastupdate = off) where data is not null;

-- Logged and uncached, so that tokens rise across connections and crashes.
create sequence justpg._lock_tokens cache 1;

create table justpg._locks (
  name text collate "C" primary key,
  token bigint not null,
  expires_at timestamptz not null,
  sweep_at timestamptz not null
) with (
  fillfactor = 50,
  autovacuum_vacuum_scale_factor = 0,
  autovacuum_vacuum_threshold = 1000,
  vacuum_truncate = false
);

create index _locks_sweep on justpg._locks (sweep_at);
