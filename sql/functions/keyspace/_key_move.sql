-- Gives a locked entry a key that is free. It then counts as newly written, so it stays behind if it was invalidated meanwhile.
create or replace function justpg._key_move(entry justpg._keyspace, destination bytea)
returns boolean language plpgsql as $$
begin
  update justpg._keyspace k set key = destination, written_at = default, writer = default, seen = default
  where k.key = entry.key and k.db = entry.db
    and not (entry.db < 0 and justpg._is_invalidated(entry.key, entry.tags, entry.written_at, entry.writer, entry.seen, entry.is_loaded));
  return justpg._key_stop_fills(entry.db, entry.key);
end $$;
