-- An array that may be left out, but otherwise has one entry a job.
create or replace function justpg._job_options(name text, value anyarray, size integer)
returns anyarray language sql immutable as $$
  select case when value is not null then justpg._valid_array(name, value, size) end
$$;
