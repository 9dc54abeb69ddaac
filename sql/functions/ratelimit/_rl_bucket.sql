-- The microseconds that a bucket needs to pay off a debt.
create or replace function justpg._rl_drain_time(debt numeric, max bigint) returns bigint
language sql immutable as $$
  select div(debt + (max - 1), max)::bigint
$$;

-- GCRA. One unit of cost adds `period` to a debt that falls by `max` each microsecond, so the
-- arithmetic is exact at any rate.
create or replace function justpg._rl_bucket(
  state justpg._rl_state, period bigint, max bigint, cost bigint, hits bigint, now bigint
) returns justpg._rl_state
language plpgsql immutable as $$
declare
  debt numeric := case when state.expires_at > now
    then (state.expires_at - now)::numeric * max - least(state.slack, max - 1) else 0 end;
  used bigint := div(debt + (period - 1), period);
  granted bigint := least(hits, greatest(max - used, 0) / cost);
  drain_time bigint;
begin
  debt := debt + (granted * cost)::numeric * period;
  drain_time := justpg._rl_drain_time(debt, max);
  return row(now, now + drain_time, used + granted * cost, granted,
    case when cost <= max and used + (granted + 1) * cost > max
      then justpg._rl_drain_time(debt - (max - cost)::numeric * period, max) end,
    drain_time::numeric * max - debt, null, null)::justpg._rl_state;
end
$$;

-- A bucket's reset_after as it was before the last `taken` of its allowance went.
create or replace function justpg._rl_earlier_reset(state justpg._rl_state, period bigint, max bigint, taken bigint)
returns interval
language sql immutable as $$
  select ((state).expires_at - (state).decided_at - div(taken::numeric * period + (state).slack, max)::bigint)
    * interval '1 microsecond'
$$;
