-- A checked period, in microseconds.
create or replace function justpg._rl_period(period interval) returns bigint
language sql immutable as $$
  select justpg._microseconds(justpg._valid_duration('period', period))
$$;
