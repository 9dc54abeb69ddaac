-- Changes whenever a key is written. Empty for a missing key.
create or replace function justpg._redis_key_version(db smallint, key bytea)
returns bytea language plpgsql stable as $$
declare
  entry constant justpg._keyspace := justpg._key_read(db, key);
  version text;
begin
  if entry.key is null then
    return '';
  end if;
  select concat_ws(' ', k.xmin, k.ctid) into version from justpg._keyspace k
  where k.key = _redis_key_version.key and k.db = _redis_key_version.db;
  return convert_to(concat_ws(' ', version, (justpg._collection_read(db, key, entry.kind)).writes), 'UTF8');
end $$;

-- Whether the keys that a transaction watches still have their versions. Each is a database, a key and a version.
create or replace function justpg._redis_unchanged(watched bytea[])
returns boolean language plpgsql stable as $$
begin
  for n in 1 .. cardinality(watched) by 3 loop
    if justpg._redis_key_version(justpg._valid_db(justpg._as_integer(watched[n])::integer), watched[n + 1]) <> watched[n + 2] then
      return false;
    end if;
  end loop;
  return true;
end $$;
