create or replace function justpg.job_get(id bigint)
returns setof justpg.jobs language plpgsql stable security definer set search_path = pg_catalog, pg_temp rows 1 as $$
begin
  -- Planned each time: a plan made on an empty table would read a whole state's index.
  return query execute 'select * from justpg.jobs j where j.id = $1' using justpg._required('id', id);
end $$;

comment on function justpg.job_get is 'The row of the view jobs for one id, or no row.';
