create or replace function justpg.cache_delete(key text)
returns boolean language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off as $$
declare
  wanted constant bytea := justpg._key_bytes(key);
  marked boolean;
begin
  -- Most keys that writers invalidate are not cached, and the table says so sooner than the view.
  perform from justpg._cache e where e.key = wanted;
  if found then
    perform from justpg._live_cache e where e.key = wanted;
  end if;
  -- Also when it is absent: a loader may be about to fill it.
  marked := justpg._cache_invalidate(array[key], null, null);
  return found;
end $$;

create or replace function justpg.cache_delete_each(keys text[])
returns setof boolean language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return query
    select exists (select from justpg._live_cache e where e.key = wanted.key offset 0) and wanted.is_first
    from (select justpg._key_bytes(key) as key, position,
                 row_number() over (partition by key collate "C" order by position) = 1 as is_first
          from unnest(justpg._valid_array('keys', keys)) with ordinality a(key, position)) wanted
    order by wanted.position;
  perform justpg._cache_invalidate(keys, null, null);
end $$;

create or replace function justpg.cache_delete_many(keys text[])
returns bigint language sql as $$
  select pg_catalog.count(*) filter (where deleted) from justpg.cache_delete_each(keys) deleted
$$;

comment on function justpg.cache_delete is
  'Removes key, refuses any fill whose load has begun, and says whether the key was there. Never waits for another transaction.';
comment on function justpg.cache_delete_many is 'cache_delete for each key. Returns how many were there.';
comment on function justpg.cache_delete_each is 'cache_delete for each key, with one answer for each in order.';
