-- Gives held, live keys their expiries, and the values that are not NULL. They keep their tags, and
-- stay as old as they were, so no invalidation is missed.
create or replace function justpg._key_edit(db smallint, keys bytea[], contents bytea[], expiries timestamptz[])
returns boolean language plpgsql as $$
#variable_conflict use_column
begin
  if _key_edit.db < 0 then
    insert into justpg._cache {{ template "functions/keyspace/edits_given.sql" }};
  else
    insert into justpg._durable_keys {{ template "functions/keyspace/edits_given.sql" }};
  end if;
  return true;
end $$;
