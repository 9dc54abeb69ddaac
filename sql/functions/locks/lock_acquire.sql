create or replace function justpg.lock_acquire(name text, ttl interval) returns bigint
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
  now timestamptz := clock_timestamp();
  token bigint;
begin
  name := justpg._valid_key('name', name);
  ttl := justpg._valid_duration('ttl', ttl);

  if exists (select from justpg._locks l where l.name = name collate "C" and l.expires_at > now) then
    return null;
  end if;
  -- An open transaction that has taken or extended the lock holds it too. Say so rather than wait.
  if not pg_try_advisory_xact_lock(justpg._lock_class('lease'), hashtext(name collate "C")) then
    return null;
  end if;

  insert into justpg._locks as l (name, token, expires_at, sweep_at)
  values (name, 0, now, justpg._lock_expiry(ttl))
  on conflict on constraint _locks_pkey do update set token = 0 where l.expires_at <= now;
  if not found then
    return null;
  end if;

  -- The token is drawn only now that the row is ours: one drawn earlier could be below a rival's.
  update justpg._locks l set token = nextval('justpg._lock_tokens'), expires_at = justpg._lock_expiry(ttl)
  where l.name = name collate "C"
  returning l.token into token;
  return token;
end
$$;

comment on function justpg.lock_acquire(text, interval) is
  'Takes a lease on name for ttl and returns its fencing token, which is above every earlier one. NULL if it is held.';
