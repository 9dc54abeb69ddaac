-- What a read of the cache may see. probe_tags suits a read of many keys: it makes the plan slower to start, and each
-- tagged entry much quicker.
create or replace function justpg._live_entries(probe_tags boolean)
returns setof justpg._cache language sql stable as $$
  select e.* from justpg._cache e where {{ template "functions/keyspace/is_live.sql" }}
$$;

-- Citus could not distribute the table if this called the function, which depends on the table's row type.
create or replace view justpg._live_cache as
  select e.* from justpg._cache e, (select false as probe_tags) option where {{ template "functions/keyspace/is_live.sql" }};
