-- Removes members from a locked collection, and saves it. Returns how many it had.
create or replace function justpg._members_delete(c justpg._collection, places bigint[])
returns bigint language plpgsql as $$
declare
  doomed bigint;
  removed bigint := 0;
  saved boolean;
begin
  -- One at a time: for a list of places, a plan made on an empty table may read the whole collection.
  foreach doomed in array coalesce(places, '{}') loop
    delete from justpg._members m where m.collection = c.id and m.place = doomed and m.db = c.db;
    removed := removed + found::integer;
  end loop;
  if removed > 0 then
    c.size := c.size - removed;
    saved := justpg._collection_save(c);
  end if;
  return removed;
end $$;

create or replace function justpg._members_remove(db smallint, key bytea, kind "char", names bytea[])
returns bigint language plpgsql as $$
declare
  c constant justpg._collection := justpg._collection_lock(db, key, kind, false);
  name bytea;
  places bigint[];
begin
  foreach name in array names loop
    places := array_append(places, (justpg._member(c, name)).place);
  end loop;
  return justpg._members_delete(c, array_remove(places, null));
end $$;
