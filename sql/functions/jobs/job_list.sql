create or replace function justpg.job_list(
  queue text default null, state text default null, after text default null, count integer default 100
) returns table (job justpg.jobs, cursor text)
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_bitmapscan = off set enable_sort = off as $$
declare
  ids bigint[];
  cursors text[];
begin
  select array_agg(p.id), array_agg(p.cursor) into ids, cursors from justpg._job_page(queue, state, after, count) p;
  -- Planned each time: a plan made on an empty table would read a whole state's index.
  return query execute
    'select j, p.cursor from unnest($1, $2) with ordinality p (id, cursor, place)
     join justpg.jobs j on j.id = p.id where j.id = any($1) order by p.place' using ids, cursors;
end $$;

comment on function justpg.job_list is
  'A page of the view jobs, at the same cost however many there are. Pass the last cursor as after. With no filter the newest come first; with one they go by state and queue, live jobs in the order they are due and finished ones latest first.';
