create or replace function justpg.cache_delete_prefix(prefix text)
returns void language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  perform justpg._cache_invalidate(null, null, array[justpg._valid_key('prefix', prefix)]);
end $$;

comment on function justpg.cache_delete_prefix is
  'cache_delete for every key that starts with prefix, which holds no wildcards. Takes the same time however many there are.';
