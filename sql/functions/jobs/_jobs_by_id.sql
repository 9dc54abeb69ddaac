-- The rows of the view jobs for these ids, in no order. The view's branches suit filters on state: they are slow to
-- plan, and a plan kept from an empty table would read a whole state's index.
create or replace function justpg._jobs_by_id(ids bigint[])
returns setof justpg.jobs language plpgsql stable set enable_bitmapscan = off set enable_sort = off as $$
begin
  return query
  (select j.id, j.queue,
     case when j.state = 'scheduled' and j.due_at <= statement_timestamp() then 'ready' else j.state::text end,
     j.attempt, j.max_attempts, -j.rank, j.payload, null::jsonb, coalesce(j.errors, '[]'),
     (select p.progress from justpg._job_progress p where p.job_id = j.id),
     nullif(j.group_key, ''), j.unique_key, j.metadata, j.timeout, j.run_at, j.created_at, j.started_at, null::timestamptz,
     case when j.state = 'running' then justpg._job_lease_end(j.id, j.token, j.due_at) end
   from justpg._jobs j where j.id = any(ids))
  union all
  (select f.id, f.queue, f.state::text, f.attempt, f.max_attempts, -f.rank, f.payload, f.result, coalesce(f.errors, '[]'),
     (select p.progress from justpg._job_progress p where p.job_id = f.id),
     nullif(f.group_key, ''), f.unique_key, f.metadata, f.timeout, f.run_at, f.created_at, f.started_at, f.finished_at, null
   from justpg._finished_jobs f where f.id = any(ids) order by f.id);
end $$;
