-- How much of a limit is left. It stays locked until the transaction ends, so an rl_hit that costs
-- no more than this is sure to be allowed.
create or replace function justpg._rl_available(key text, max bigint, period interval, algorithm text)
returns bigint
language plpgsql as $$
declare
  span bigint := justpg._rl_period(period);
  kind "char" := justpg._rl_algorithm(algorithm);
  latest justpg._rl_state := (justpg._rl_lock(array[key], array[span], array[kind]))[1];
begin
  latest := justpg._rl_apply(latest, kind, span, max, 1, 0, justpg._rl_micros(clock_timestamp()));
  return justpg._rl_remaining(latest, max);
end
$$;
