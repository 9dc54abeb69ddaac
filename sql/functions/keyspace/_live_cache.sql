-- What a read of the cache may see. probe_tags suits a read of many keys: it makes the plan slower to start, and each
-- tagged entry much quicker.
create or replace function justpg._live_entries(probe_tags boolean)
returns setof justpg._cache language sql stable as $$
  select e.*
  from justpg._cache e
  where e.db = -1 and e.expires_at > clock_timestamp()
    and case when {{ template "functions/keyspace/may_be_marked.sql" }}
             then not justpg._is_invalidated(e.key, e.tags, e.written_at, e.writer, e.seen)
             else true end
$$;

create or replace view justpg._live_cache as
  select * from justpg._live_entries(probe_tags => false);
