-- Puts these locked jobs in line, or on their timer if run_at is still ahead.
create or replace function justpg._job_wake(ids bigint[])
returns void language plpgsql as $$
declare
  now constant timestamptz := clock_timestamp();
  woken record;
begin
  with updated as (
    update justpg._jobs j
    set state = justpg._job_state_at(j.run_at, now), due_at = justpg._job_due_at(j.run_at, now)
    where j.id = any(ids)
    returning j.queue, j.group_key
  )
  select array_agg(u.queue) as queues, array_agg(u.group_key) as group_keys into woken
  from (select distinct * from updated) u;

  perform justpg._job_announce(woken.queues, woken.group_keys);
end $$;

create or replace function justpg._job_state_at(run_at timestamptz, now timestamptz)
returns justpg._job_state language sql immutable as $$
  select case when run_at > now then 'scheduled'::justpg._job_state else 'ready' end
$$;

create or replace function justpg._job_due_at(run_at timestamptz, now timestamptz)
returns timestamptz language sql immutable as $$
  select case when run_at > now then run_at end
$$;
