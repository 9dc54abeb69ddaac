create or replace function justpg.key_get(key text, db integer default 0)
returns text language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._as_text(justpg._string_read(justpg._valid_db(db), justpg._key_bytes(key)));
end $$;

create or replace function justpg.key_set(key text, value text, ttl interval default null, db integer default 0)
returns void language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  perform justpg._key_set(justpg._valid_db(db), array[justpg._key_bytes(key)], array[justpg._as_bytes('value', value)],
                          array[justpg._expiry(clock_timestamp(), ttl)]);
end $$;

create or replace function justpg.key_incr(key text, delta bigint default 1, ttl interval default null, db integer default 0)
returns bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._key_incr(justpg._valid_db(db), justpg._key_bytes(key), justpg._required('delta', delta),
                          justpg._expiry(clock_timestamp(), ttl));
end $$;

create or replace function justpg.key_type(key text, db integer default 0)
returns text language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._kind_name((justpg._key_read(justpg._valid_db(db), justpg._key_bytes(key))).kind);
end $$;

create or replace function justpg.key_size(key text, db integer default 0)
returns bigint language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
  entry constant justpg._keyspace := justpg._key_read(justpg._valid_db(db), justpg._key_bytes(key));
begin
  return coalesce(length(entry.value), (justpg._named_read(db, key, entry.kind)).size);
end $$;

create or replace function justpg.key_delete(key text, db integer default 0)
returns boolean language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  if db = -1 then
    perform justpg._key_hold('{-1}', array[justpg._key_bytes(key)]);
  end if;
  return justpg._key_delete(justpg._valid_db(db), justpg._key_bytes(key));
end $$;

create or replace function justpg.key_expire(key text, ttl interval, db integer default 0)
returns boolean language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._key_expire(justpg._valid_db(db), justpg._key_bytes(key), justpg._expiry(clock_timestamp(), ttl));
end $$;

create or replace function justpg.key_expires_at(key text, db integer default 0)
returns timestamptz language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
  return (justpg._key_read(justpg._valid_db(db), justpg._key_bytes(key))).expires_at;
end $$;

comment on function justpg.key_get is 'The string at key, or NULL. db is a durable database from 0 to 15, or -1 for the cache.';
comment on function justpg.key_set is 'Stores a string at key, in place of whatever it held. A NULL ttl never expires.';
comment on function justpg.key_incr is 'Adds delta to the integer at key and returns the sum. A missing key counts from 0 and gets ttl; a present one keeps its expiry.';
comment on function justpg.key_type is 'string, hash, list, set or zset; NULL if key is missing.';
comment on function justpg.key_size is 'How many members the collection at key has, or bytes the string; 0 if key is missing.';
comment on function justpg.key_delete is 'Removes key, in the same time whatever its size, and says whether it was there.';
comment on function justpg.key_expire is 'Makes key expire after ttl, or never if ttl is NULL. False if key is missing.';
comment on function justpg.key_expires_at is 'When key expires: infinity if it never does, and NULL if it is missing.';
