-- Whether some table has joined a parent and left it again between two calls. That leaves nothing in the catalog,
-- and the one trace of it, a deletion counted for pg_inherits, does not say which parent it was.
create or replace function justpg._child_left_unseen() returns boolean
language plpgsql as $$
declare
  removals constant bigint := pg_stat_get_tuples_deleted('pg_inherits'::regclass);
  writes constant bigint := removals + pg_stat_get_tuples_inserted('pg_inherits'::regclass);
  seen justpg._seen_links := (select s from justpg._seen_links s);
  children oid[];
begin
  if seen.writes = writes then
    return false;
  end if;
  children := array(select i.inhrelid from pg_inherits i);
  -- The counters come late, so a removal may be accounted for before it is counted. A reset of them loses track.
  seen.removals := case when writes < seen.writes then -1 else coalesce(seen.removals, 0) + (
    select count(*) from (select unnest(seen.children) except all select unnest(children)) gone) end;
  delete from justpg._seen_links where true;
  insert into justpg._seen_links values (children, writes, greatest(removals, seen.removals));
  return removals > seen.removals;
end $$;
