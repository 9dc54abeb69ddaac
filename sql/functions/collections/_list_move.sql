-- The caller holds both keys.
create or replace function justpg._list_move(db smallint, source bytea, destination bytea, from_tail boolean, to_tail boolean)
returns bytea language plpgsql as $$
declare
  c constant justpg._collection := justpg._collection_lock(db, source, 'l', false);
  contents bytea[];
begin
  if c.size = 0 then
    return null;
  elsif c.size = 1 and source = destination then
    -- Popping its only value would delete the key, and its expiry.
    perform justpg._collection_save(c);
    return (select m.value from justpg._members_in_order(c, 0, 1, false) m);
  end if;
  contents := justpg._list_pop(c, 1, from_tail);
  perform justpg._list_push(justpg._collection_lock(db, destination, 'l', true), contents, to_tail);
  return contents[1];
end $$;
