-- What a read of several keys, all of them in among, may see. Its plan is slower to start than the view's,
-- and quicker for each entry.
create or replace function justpg._live_entries(among bytea[])
returns setof justpg._cache language sql stable as $$
  select e.* from justpg._cache e, (select true) option(probe_tags) where {{ template "functions/keyspace/is_live.sql" }}
$$;

-- Citus could not distribute the table if this called the function, which depends on the table's row type.
create or replace view justpg._live_cache as
  select e.* from justpg._cache e, (select false, null::bytea[]) option(probe_tags, among)
  where {{ template "functions/keyspace/is_live.sql" }};
