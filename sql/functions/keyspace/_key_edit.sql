-- Stores a string that was worked out from the one at a held key, keeping its expiry and its tags.
create or replace function justpg._key_edit(db smallint, key bytea, value bytea)
returns boolean language plpgsql as $$
begin
  value := justpg._valid_value('value', value);
  update justpg._keyspace k set value = _key_edit.value
  where k.key = _key_edit.key and k.db = _key_edit.db;
  return found or justpg._key_set(db, array[key], array[value], '{infinity}');
end $$;
