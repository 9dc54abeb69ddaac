create or replace function justpg.cache_incr(key text, delta bigint default 1, ttl interval default null)
returns bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._key_incr(-1::smallint, justpg._key_bytes(key), justpg._required('delta', delta),
                          justpg._expiry(clock_timestamp(), ttl));
end $$;

create or replace function justpg.cache_incr_many(keys text[], deltas bigint[], ttls interval[])
returns setof bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  keys := justpg._valid_array('keys', keys);
  return query
    select total
    from (select justpg.cache_incr(key, delta, ttl) as total, position
          from (select * from unnest(keys, justpg._valid_array('deltas', deltas, cardinality(keys)),
                                     justpg._valid_array('ttls', ttls, cardinality(keys)))
                              with ordinality a(key, delta, ttl, position)
                order by key collate "C", position) in_lock_order) done
    order by position;
end $$;

comment on function justpg.cache_incr is
  'Adds delta to the integer at key and returns the sum. A missing key counts from 0 and gets ttl; a present one keeps its expiry.';
comment on function justpg.cache_incr_many is 'cache_incr for each key, with one answer for each in order.';
