-- Gives each of these locked jobs a new lease.
create or replace function justpg._job_start(places tid[], lease interval, ahead boolean default false)
returns setof justpg._leased_job language plpgsql as $$
#variable_conflict use_variable
declare
  now constant timestamptz := clock_timestamp();
begin
  return query
  with started as (
    update justpg._jobs j
    set state = 'running', token = nextval('justpg._job_tokens'), attempt = j.attempt + 1, started_at = now,
      due_at = now + least(lease, j.timeout), ahead = ahead
    where j.ctid = any(places)
    returning j.id, j.token, j.payload, j.attempt, j.max_attempts, j.group_key, j.timeout, j.metadata, j.rank, j.run_at
  )
  select s.id, s.token, s.payload, s.attempt, s.max_attempts, nullif(s.group_key, ''), s.timeout, s.metadata
  from started s order by s.rank, s.run_at, s.id;
end $$;
