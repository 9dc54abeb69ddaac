-- What the cache's collections add to its size, for eviction. Estimates, like those for its keys.
create or replace function justpg._member_size(label bytea, long_name bytea, value bytea)
returns bigint language sql immutable as $$
  select 140 + 3 * coalesce(octet_length(label), 0) + coalesce(octet_length(long_name), 0) + coalesce(octet_length(value), 0)::bigint
$$;

-- Members whose key has gone are left out: evicting more would not remove them sooner.
create or replace function justpg._cache_members_size()
returns bigint language plpgsql as $$
declare
  share constant real := least(1, 2000 * 8192.0 / greatest(pg_relation_size('justpg._cache_members'), 1));
begin
  return (select coalesce(sum(sampled.size), 0) / share
          from (select m.collection, sum(justpg._member_size(m.label, m.long_name, m.value)) as size
                from justpg._cache_members m tablesample system (100 * share) group by m.collection) sampled
          where not exists (select from justpg._discarded_collections d where d.id = sampled.collection offset 0));
end $$;

create or replace function justpg._cache_collection_size(collection bigint)
returns bigint language plpgsql stable strict set enable_sort = off set enable_bitmapscan = off as $$
begin
  return (select t.size from justpg._cache_collections t where t.id = collection order by t.epoch desc limit 1)
       * (select avg(justpg._member_size(m.label, m.long_name, m.value))
          from (select * from justpg._cache_members f where f.collection = _cache_collection_size.collection order by f.place limit 20) m);
end $$;
