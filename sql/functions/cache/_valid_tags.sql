create or replace function justpg._distinct_tags(tags text[])
returns text[] language plpgsql immutable as $$
begin
  return array(select distinct justpg._valid_name('tag', tag collate "C") from unnest(justpg._valid_array('tags', tags)) tag);
end $$;

-- Tags as they are stored: NULL when there are none.
create or replace function justpg._valid_tags(tags text[])
returns text[] language sql immutable as $$
  select case when cardinality(tags) > 0 then justpg._distinct_tags(tags) end
$$;
