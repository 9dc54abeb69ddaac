create or replace function justpg._upkeep_job_schedules(batch integer)
returns integer language sql as $$
  select justpg._cron_fire(clock_timestamp(), batch)
$$;
