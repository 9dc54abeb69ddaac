-- Changes whenever a key is written. Empty for a missing key.
create or replace function justpg._redis_key_version(db smallint, key bytea)
returns bytea language plpgsql stable as $$
declare
  entry constant justpg._keyspace := justpg._key_read(db, key);
begin
  return coalesce((select convert_to(concat_ws(' ', k.xmin, k.ctid, (justpg._collection_read(k.db, k.key, k.kind)).writes), 'UTF8')
                   from justpg._keyspace k where k.key = entry.key and k.db = entry.db), '');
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
