-- Gives a locked entry a key that is free.
create or replace function justpg._key_move(entry justpg._keyspace, destination bytea)
returns boolean language plpgsql as $$
begin
  update justpg._keyspace k set key = destination, written_at = default, writer = default, seen = default
  where k.key = entry.key and k.db = entry.db;
  return justpg._key_stop_fills(entry.db, entry.key);
end $$;
