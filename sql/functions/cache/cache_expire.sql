create or replace function justpg.cache_expire(key text, ttl interval)
returns boolean language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._key_expire(-1::smallint, justpg._key_bytes(key), justpg._expiry(clock_timestamp(), ttl));
end $$;

comment on function justpg.cache_expire is
  'Makes key expire after ttl, or never if ttl is NULL. False if the key is missing.';
