create or replace function justpg._list_trim(db smallint, key bytea, start bigint, stop bigint)
returns bigint language plpgsql as $$
declare
  c justpg._collection := justpg._collection_lock(db, key, 'l', false);
  skip constant bigint := justpg._first_index(c.size, start);
  kept constant bigint := justpg._index_count(c.size, start, stop);
  removed constant bigint := c.size - kept;
  low bigint;
  high bigint;
begin
  if c.size = 0 then
    return 0;
  elsif kept > 0 and removed > 0 then
    low := justpg._list_place(c, skip);
    high := justpg._list_place(c, skip + kept - 1);
    delete from justpg._members m where m.collection = c.id and m.place between c.head and low - 1 and m.db = c.db;
    delete from justpg._members m where m.collection = c.id and m.place between high + 1 and c.tail and m.db = c.db;
    c.head := low;
    c.tail := high;
  end if;
  c.size := kept;
  perform justpg._collection_save(c);
  return removed;
end $$;
