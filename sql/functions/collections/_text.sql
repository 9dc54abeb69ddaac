-- The public functions take and give text. What they share with Redis clients is bytes.
create or replace function justpg._as_bytes(name text, value text)
returns bytea language sql stable as $$
  select convert_to(justpg._valid_value(name, value), 'UTF8')
$$;

create or replace function justpg._all_as_bytes(name text, entries text[], expected_length integer default null)
returns bytea[] language plpgsql stable as $$
begin
  return array(select justpg._as_bytes('an entry of ' || name, entry)
               from unnest(justpg._valid_array(name, entries, expected_length)) entry);
end $$;

create or replace function justpg._as_text(value bytea)
returns text language sql stable as $$ select convert_from(value, 'UTF8') $$;

create or replace function justpg._named_read(db integer, key text, kind "char")
returns justpg._collection language sql stable as $$
  select justpg._collection_read(justpg._valid_db(db), justpg._key_bytes(key), kind)
$$;

create or replace function justpg._named_member(db integer, key text, kind "char", name bytea)
returns justpg._members language sql stable as $$
  select justpg._member(justpg._valid_db(db), justpg._key_bytes(key), kind, name)
$$;

create or replace function justpg._named_lock(db integer, key text, kind "char", creating boolean)
returns justpg._collection language sql as $$
  select justpg._collection_lock(justpg._valid_db(db), justpg._key_bytes(key), kind, creating)
$$;

create or replace function justpg._valid_count(name text, value bigint)
returns bigint language sql immutable as $$ select justpg._in_range(name, value, 0, 9223372036854775807) $$;
