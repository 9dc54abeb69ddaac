-- As in Redis, no key expires during an EXEC: a counter that did so between SET NX and INCR would never expire again.
-- Pauses expiry as of a time, or with NULL resumes it.
create or replace function justpg._pause_expiry(at timestamptz)
returns boolean language sql as $$
  select set_config('justpg.expiry_paused_at', coalesce(to_json(at) #>> '{}', ''), true) <> ''
$$;

create or replace function justpg._expiry_paused_at()
returns timestamptz language sql stable as $$
  select nullif(current_setting('justpg.expiry_paused_at', true), '')::timestamptz
$$;

create or replace function justpg._expiry_clock()
returns timestamptz language sql as $$ select coalesce(justpg._expiry_paused_at(), clock_timestamp()) $$;
