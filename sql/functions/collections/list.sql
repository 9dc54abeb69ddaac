create or replace function justpg._is_right(name text, side text)
returns boolean language sql immutable as $$
  select case lower(btrim(justpg._required(name, side) collate "C")) when 'right' then true when 'left' then false
         else justpg._refuse('22023', name || ' must be left or right', side) is null end
$$;

create or replace function justpg.list_push_many(key text, "values" text[], side text default 'right', db integer default 0)
returns bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._list_push(justpg._named_lock(db, key, 'l', true), justpg._all_as_bytes('values', "values"), justpg._is_right('side', side));
end $$;

create or replace function justpg.list_push(key text, value text, side text default 'right', db integer default 0)
returns bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._list_push(justpg._named_lock(db, key, 'l', true), array[justpg._as_bytes('value', value)], justpg._is_right('side', side));
end $$;

create or replace function justpg.list_pop_many(key text, count bigint, side text default 'left', db integer default 0)
returns setof text language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  popped constant bytea[] := justpg._list_pop(justpg._named_lock(db, key, 'l', false), justpg._valid_count('count', count),
                                              justpg._is_right('side', side));
begin
  return query select justpg._as_text(value) from unnest(popped) value;
end $$;

create or replace function justpg.list_pop(key text, side text default 'left', db integer default 0)
returns text language sql as $$ select justpg.list_pop_many(key, 1, side, db) $$;

create or replace function justpg.list_move(
  source text, destination text, from_side text default 'left', to_side text default 'right', db integer default 0)
returns text language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  keys constant bytea[] := array[convert_to(justpg._valid_key('source', source), 'UTF8'),
                                 convert_to(justpg._valid_key('destination', destination), 'UTF8')];
begin
  perform justpg._key_hold(array_fill(justpg._valid_db(db), '{2}'), keys);
  return justpg._as_text(justpg._list_move(db::smallint, keys[1], keys[2], justpg._is_right('from_side', from_side),
                                           justpg._is_right('to_side', to_side)));
end $$;

create or replace function justpg.list_range(key text, start bigint default 0, stop bigint default -1, db integer default 0)
returns setof text language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
  return query select justpg._as_text(m.value)
               from justpg._list_range(justpg._named_read(db, key, 'l'), justpg._required('start', start), justpg._required('stop', stop)) m;
end $$;

create or replace function justpg.list_trim(key text, start bigint, stop bigint, db integer default 0)
returns bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._list_trim(justpg._valid_db(db), justpg._key_bytes(key), justpg._required('start', start), justpg._required('stop', stop));
end $$;

create or replace function justpg.list_remove(key text, value text, count bigint default null, db integer default 0)
returns bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._list_remove(justpg._valid_db(db), justpg._key_bytes(key), justpg._as_bytes('value', value), count);
end $$;

comment on function justpg.list_push is 'Adds value at the left or right end of the list at key, and returns its length.';
comment on function justpg.list_push_many is 'list_push for each value in turn.';
comment on function justpg.list_pop is 'Removes the value at one end and returns it, or NULL if the list is empty.';
comment on function justpg.list_pop_many is 'list_pop, up to count times.';
comment on function justpg.list_move is 'Pops from source, pushes onto destination and returns the value, or NULL if source is empty.';
comment on function justpg.list_range is 'The values from start to stop, both included. 0 is the first and -1 the last.';
comment on function justpg.list_trim is 'Keeps only the values from start to stop. Returns how many it removed.';
comment on function justpg.list_remove is
  'Removes the first count values that equal value, the last -count if it is negative, or with NULL all. Returns how many.';
