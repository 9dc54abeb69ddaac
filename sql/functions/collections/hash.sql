create or replace function justpg.hash_set_many(key text, fields text[], "values" text[], db integer default 0)
returns bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._members_put(justpg._named_lock(db, key, 'h', true), justpg._all_as_bytes('fields', fields),
                             justpg._all_as_bytes('values', "values", cardinality(fields)), null);
end $$;

create or replace function justpg.hash_set(key text, field text, value text, db integer default 0)
returns boolean language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._members_put(justpg._named_lock(db, key, 'h', true), array[justpg._as_bytes('field', field)],
                             array[justpg._as_bytes('value', value)], null) = 1;
end $$;

create or replace function justpg.hash_get(key text, field text, db integer default 0)
returns text language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._as_text((justpg._named_member(db, key, 'h', justpg._as_bytes('field', field))).value);
end $$;

create or replace function justpg.hash_get_all(key text, db integer default 0)
returns table (field text, value text) language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
  return query select justpg._as_text(m.name), justpg._as_text(m.value)
               from justpg._members_in_order(justpg._named_read(db, key, 'h'), 0, null, false) m;
end $$;

create or replace function justpg.hash_incr(key text, field text, delta bigint default 1, db integer default 0)
returns bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._hash_incr(justpg._valid_db(db), justpg._key_bytes(key), justpg._as_bytes('field', field), justpg._required('delta', delta));
end $$;

create or replace function justpg.hash_delete(key text, field text, db integer default 0)
returns boolean language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._members_remove(justpg._valid_db(db), justpg._key_bytes(key), 'h', array[justpg._as_bytes('field', field)]) = 1;
end $$;

comment on function justpg.hash_set is 'Sets a field of the hash at key, and says whether the field is new.';
comment on function justpg.hash_set_many is 'Sets each field to the value in the same position. Returns how many are new.';
comment on function justpg.hash_get is 'A field''s value, or NULL.';
comment on function justpg.hash_get_all is 'Every field of the hash, in the order they were added.';
comment on function justpg.hash_incr is 'Adds delta to the integer in a field and returns the sum. A missing field counts from 0.';
comment on function justpg.hash_delete is 'Removes a field, and says whether it was there.';
