create or replace function justpg._key_expire(db smallint, key bytea, expires_at timestamptz)
returns boolean language plpgsql as $$
begin
  if (justpg._key_lock(db, key)).key is null then
    return false;
  end if;
  update justpg._keyspace k
  set expires_at = _key_expire.expires_at, sweep_at = least(k.sweep_at, _key_expire.expires_at)
  where k.key = _key_expire.key and k.db = _key_expire.db;
  return true;
end $$;
