-- Stores strings in one database, whatever the keys held. A key's last value wins.
create or replace function justpg._key_set(db smallint, keys bytea[], contents bytea[], expiries timestamptz[])
returns boolean language plpgsql as $$
#variable_conflict use_column
declare
  now constant timestamptz := clock_timestamp();
  replaced bigint[];
begin
  if _key_set.db < 0 then
    with stored as (
      insert into justpg._cache as e (db, key, value, expires_at, sweep_at, written_at)
      {{ template "functions/keyspace/strings_given.sql" }}
      {{ template "functions/cache/overwrite.sql" }}
      returning collection)
    select array_agg(collection) into replaced from stored where collection is not null;
  else
    with stored as (
      insert into justpg._durable_keys as e (db, key, value, expires_at, sweep_at, written_at)
      {{ template "functions/keyspace/strings_given.sql" }}
      on conflict (key, db) do update
      set kind = 's', value = excluded.value, expires_at = excluded.expires_at, sweep_at = least(e.sweep_at, excluded.sweep_at)
      returning collection)
    select array_agg(collection) into replaced from stored where collection is not null;
  end if;

  if replaced is not null then
    insert into justpg._discarded_collections (id, db) select unnest(replaced), _key_set.db;
    update justpg._keyspace k set collection = null where k.key = any (keys) and k.db = _key_set.db and k.collection is not null;
  end if;
  return true;
end $$;
