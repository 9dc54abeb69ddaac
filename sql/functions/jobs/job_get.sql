create or replace function justpg.job_get(id bigint)
returns setof justpg.jobs language plpgsql stable security definer set search_path = pg_catalog, pg_temp
set enable_bitmapscan = off rows 1 as $$
#variable_conflict use_variable
begin
  id := justpg._required('id', id);
  return query select * from justpg.jobs j where j.id = id;
end $$;

comment on function justpg.job_get is 'The row of the view jobs for one id, or no row.';
