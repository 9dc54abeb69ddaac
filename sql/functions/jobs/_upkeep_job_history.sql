-- Removes completed and cancelled jobs that are past their queue's retention.
create or replace function justpg._upkeep_job_history(batch integer)
returns integer language plpgsql set enable_bitmapscan = off set enable_sort = off set jit = off as $$
declare
  now constant timestamptz := clock_timestamp();
  default_retention constant interval := justpg._setting('job_retention');
  ids bigint[];
begin
  ids := array(
    select old.id
    from justpg._finished_queues n
    cross join unnest('{completed,cancelled}'::justpg._job_state[]) s (state)
    cross join lateral (
      select f.id from justpg._finished_jobs f
      where f.queue = n.queue and f.state = s.state
        and f.finished_at < now - coalesce((select q.retention from justpg._queues q where q.queue = n.queue), default_retention)
      order by f.finished_at
      limit batch
      for update skip locked
    ) old
    limit batch);
  return case when ids = '{}' then 0 else justpg._job_purge(ids) end;
end $$;
