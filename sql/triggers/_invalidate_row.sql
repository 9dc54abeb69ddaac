-- A row's values are its `key_count` keys followed by its tags. Either row may be NULL.
create or replace function justpg._invalidate_row(key_count integer, old_values text[], new_values text[]) returns boolean
language sql as $$
  select case when old_values <> new_values
    then justpg._cache_invalidate(
      old_values[:key_count] || new_values[:key_count], old_values[key_count + 1:] || new_values[key_count + 1:], null)
    else justpg._cache_invalidate(
      (coalesce(new_values, old_values))[:key_count], (coalesce(new_values, old_values))[key_count + 1:], null)
  end
$$;

-- The same for cursors of rows, a chunk at a time. Closes them.
create or replace function justpg._invalidate_rows(key_count integer, old_rows refcursor, new_rows refcursor) returns void
language plpgsql as $$
declare
  old_values text[];
  new_values text[];
  keys text[];
  tags text[];
  chunk text[];
  width integer;
  value text;
  more boolean := true;
begin
  while more loop
    if old_rows is not null then fetch old_rows into old_values; end if;
    if new_rows is not null then fetch new_rows into new_values; end if;
    more := found;
    width := coalesce(width, cardinality(coalesce(new_values, old_values)));
    -- Appending single elements works in place; appending an array would copy the chunk.
    foreach value in array coalesce(nullif(old_values, new_values) || new_values, '{}') loop
      chunk := array_append(chunk, value);
    end loop;

    if not more or cardinality(chunk) >= 1000 then
      select array_agg(distinct c.value collate "C") filter (where (c.n - 1) % width < key_count),
        array_agg(distinct c.value collate "C") filter (where (c.n - 1) % width >= key_count)
      into keys, tags
      from unnest(chunk) with ordinality c (value, n);
      perform justpg._cache_invalidate(keys, tags, null);
      chunk := null;
    end if;
  end loop;
  if old_rows is not null then close old_rows; end if;
  if new_rows is not null then close new_rows; end if;
end $$;
