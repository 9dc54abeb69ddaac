create or replace function justpg.job_lease_details(queue text, count integer default 1, lease interval default '30 seconds')
returns table (id bigint, token bigint, payload jsonb, attempt integer, max_attempts integer, group_key text,
               timeout interval, metadata jsonb)
language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_bitmapscan = off set enable_sort = off as $$
begin
  return query select * from justpg._job_lease(queue, count, lease);
end $$;

comment on function justpg.job_lease_details is 'job_lease, with more of each job''s columns.';
