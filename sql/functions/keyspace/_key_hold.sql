-- Locks keys in an order that cannot deadlock. A missing key is held by a row that has already expired.
create or replace function justpg._key_hold(dbs smallint[], keys bytea[])
returns boolean language plpgsql as $$
begin
  insert into justpg._keyspace as e (db, key, expires_at, sweep_at, written_at)
  select justpg._valid_db(held.db), held.key, '-infinity', '-infinity', '-infinity'
  from (select distinct * from (select unnest(keys), unnest(dbs)) given(key, db) order by key, db) held
  where justpg._fits_key(length(held.key))
  on conflict (key, db) do update set db = e.db where false;
  return true;
end $$;
