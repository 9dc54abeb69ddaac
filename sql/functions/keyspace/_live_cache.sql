-- What a read of the cache may see. The three cheap tests spare nearly every row the full one.
create or replace view justpg._live_cache as
  select e.*
  from justpg._cache e
  where e.db = -1 and e.expires_at > clock_timestamp()
    and case when e.tags is not null
               or (select true from justpg._cache_markers m where m.span = -1 and m.name = e.key limit 1)
               or exists (select from justpg._cache_markers m where m.span >= 0)
             then not justpg._is_invalidated(e.key, e.tags, e.written_at, e.writer, e.seen)
             else true end;
