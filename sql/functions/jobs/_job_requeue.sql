-- Sends running jobs back to wait for their delay, and returns the ids of those that ran under these tokens.
-- A job with a null delay keeps its place in line.
create or replace function justpg._job_requeue(
  ids bigint[], tokens bigint[], delays interval[], errors text[], refunded_attempts integer
) returns bigint[] language plpgsql as $$
#variable_conflict use_variable
declare
  now constant timestamptz := clock_timestamp();
  moved record;
begin
  with requeued as (
    update justpg._jobs j
    set run_at = coalesce(now + asked.delay, j.run_at),
      state = justpg._job_state_at(now + asked.delay, now), due_at = justpg._job_due_at(now + asked.delay, now),
      attempt = j.attempt - refunded_attempts, errors = justpg._job_add_error(j.errors, j.attempt, asked.error, now)
    from (select unnest(ids) as id, unnest(tokens) as token, unnest(delays) as delay, unnest(errors) as error
          order by 1) asked
    where j.id = asked.id and j.token = asked.token and j.state = 'running'
    returning j.id, j.queue, j.group_key, j.unique_key
  )
  select array_agg(r.id) as ids, array_agg(r.queue) as queues, array_agg(r.group_key) as group_keys,
    array_agg(r.unique_key) as running_keys
  into moved
  from requeued r;

  perform justpg._job_stopped(moved.queues, moved.group_keys, moved.running_keys);
  return coalesce(moved.ids, '{}');
end $$;
