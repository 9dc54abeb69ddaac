create or replace function justpg._cron_utc_offset(at timestamptz, time_zone text)
returns interval language sql immutable as $$
  select (at at time zone time_zone) - (at at time zone 'UTC')
$$;
