-- Replaces a held key with a set or sorted set, and returns its size.
create or replace function justpg._redis_store(db smallint, key bytea, kind "char", names bytea[], scores double precision[])
returns bigint language plpgsql as $$
begin
  perform justpg._key_delete(db, key);
  return justpg._members_put(justpg._collection_lock(db, key, kind, true), names, null, scores);
end $$;
