create or replace function justpg.cache_invalidate(tag text)
returns void language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  perform justpg._cache_invalidate(null, array[justpg._valid_name('tag', tag)], null);
end $$;

comment on function justpg.cache_invalidate is
  'Removes every entry that has tag, and refuses fills with that tag whose load has begun. Takes the same time however many there are.';
