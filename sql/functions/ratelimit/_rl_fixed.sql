-- Fixed window: it opens at the first allowed hit and lasts one period.
create or replace function justpg._rl_fixed(
  state justpg._rl_state, period bigint, max bigint, cost bigint, hits bigint, now bigint
) returns justpg._rl_state
language plpgsql immutable as $$
declare
  used bigint := case when state.expires_at > now then state.used else 0 end;
  granted bigint := least(hits, greatest(max - used, 0) / cost);
  expires_at bigint := case when used > 0 then state.expires_at when granted > 0 then now + period else now end;
begin
  return row(now, expires_at, used + granted * cost, granted, case when cost <= max then expires_at - now end,
    null, null, null)::justpg._rl_state;
end
$$;
