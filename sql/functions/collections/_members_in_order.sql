-- Indexes count from 0, or from the end if negative. These bring a range's ends within the collection.
create or replace function justpg._first_index(size bigint, start bigint)
returns bigint language sql immutable as $$
  select case when start < 0 then greatest(size + start, 0) else least(start, size) end
$$;

create or replace function justpg._index_count(size bigint, start bigint, stop bigint)
returns bigint language sql immutable as $$
  select greatest(case when stop < 0 then greatest(size + stop, -1) else least(stop, size - 1) end
                  - justpg._first_index(size, start) + 1, 0)
$$;

-- Members by place, from the head or backwards from the tail. A NULL take is all of them.
create or replace function justpg._members_in_order(c justpg._collection, skip bigint, take bigint, backwards boolean)
returns table (place bigint, name bytea, value bytea, score double precision)
language plpgsql stable set enable_sort = off set enable_bitmapscan = off as $$
declare
  -- Without gaps, a member's place follows from its index.
  jump constant bigint := case when c.tail - c.head + 1 = c.size then skip else 0 end;
begin
  if backwards then
    return query
      select m.place, justpg._member_name(m.label, m.long_name), m.value, m.score from justpg._members m
      where m.collection = c.id and m.place between c.head and c.tail - jump and m.db = c.db
      order by m.place desc offset skip - jump limit take;
  else
    return query
      select m.place, justpg._member_name(m.label, m.long_name), m.value, m.score from justpg._members m
      where m.collection = c.id and m.place between c.head + jump and c.tail and m.db = c.db
      order by m.place offset skip - jump limit take;
  end if;
end $$;
