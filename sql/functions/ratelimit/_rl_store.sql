-- Writes the states that have changed, of limits that _rl_lock holds.
create or replace function justpg._rl_store(
  keys text[], periods bigint[], algorithms "char"[], states justpg._rl_state[], changed boolean[]
) returns boolean
language plpgsql as $$
begin
  -- Every row exists. An upsert finds each by its key, where a join might scan.
  insert into justpg._rate_limits (key, period, algorithm, sweep_at, state)
  select c.key, c.period, c.algorithm, 0, c.state
  from (
    select unnest(keys) as key, unnest(periods) as period, unnest(algorithms) as algorithm,
      unnest(states) as state, unnest(changed) as is_changed
  ) c
  where c.is_changed
  on conflict on constraint _rate_limits_pkey do update set padding = null, state = excluded.state;
  return true;
end
$$;
