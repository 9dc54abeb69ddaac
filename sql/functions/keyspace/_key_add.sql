create or replace function justpg._key_add(db smallint, key bytea, value bytea, expires_at timestamptz, tags text[])
returns boolean language plpgsql as $$
begin
  if (justpg._key_lock(db, key)).key is not null then
    return false;
  end if;
  insert into justpg._keyspace (db, key, value, expires_at, sweep_at, tags)
  values (db, key, value, expires_at, expires_at, tags)
  on conflict do nothing;
  return found;
end $$;
