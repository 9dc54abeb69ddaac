-- A checked period, in microseconds.
create or replace function justpg._rl_period(period interval) returns bigint
language sql immutable as $$
  select justpg._rl_micros(justpg._valid_duration('period', period))
$$;
