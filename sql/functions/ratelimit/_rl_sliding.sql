-- Sliding log. Past 32 entries, hits within the same 64th of a period share an entry and leave the
-- window with the last of them. That bounds the row, and errs only towards denying.
create or replace function justpg._rl_sliding(
  state justpg._rl_state, period bigint, max bigint, cost bigint, hits bigint, now bigint
) returns justpg._rl_state
language plpgsql immutable as $$
declare
  expiries bigint[] := coalesce(state.log_expiries, '{}');
  costs bigint[] := coalesce(state.log_costs, '{}');
  used bigint := coalesce(state.used, 0);
  expired integer := width_bucket(now, expiries);
  newest integer := cardinality(expiries) - expired;
  granted bigint;
  lacking bigint;
  entry integer := 0;
begin
  if expired > 0 then
    for i in 1..expired loop
      used := used - costs[i];
    end loop;
    expiries := expiries[expired + 1:];
    costs := costs[expired + 1:];
  end if;

  granted := least(hits, greatest(max - used, 0) / cost);
  if granted > 0 then
    if newest < 32 or expiries[newest] / (period / 64 + 1) < (now + period) / (period / 64 + 1) then
      newest := newest + 1;
    end if;
    expiries[newest] := now + period;
    costs[newest] := coalesce(costs[newest], 0) + granted * cost;
    used := used + granted * cost;
  end if;

  lacking := case when cost <= max then used + cost - max end;
  while lacking > 0 loop
    entry := entry + 1;
    lacking := lacking - costs[entry];
  end loop;

  return row(now, coalesce(expiries[newest], now), used, granted, expiries[entry] - now,
    null, expiries, costs)::justpg._rl_state;
end
$$;
