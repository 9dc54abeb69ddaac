-- A job that stops wakes the successors it can see. One that was not yet committed looks again by itself.
create or replace function justpg._job_key_recheck()
returns timestamptz language sql as $$
  select clock_timestamp() + interval '1 second'
$$;
