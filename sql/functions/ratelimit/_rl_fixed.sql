-- Fixed window: it opens at the first allowed hit and lasts one period.
create or replace function justpg._rl_fixed(
  expires_at bigint, used bigint, period bigint, max bigint, cost bigint, hits bigint, now bigint
) returns justpg._rl_state
language plpgsql immutable as $$
begin
  if expires_at > now then
    hits := least(hits, greatest(max - used, 0) / cost);
  else
    hits := least(hits, max / cost);
    used := 0;
    expires_at := case when hits > 0 then now + period else now end;
  end if;
  return row(now, expires_at, used + hits * cost, hits, case when cost <= max then expires_at - now end,
    null, null, null)::justpg._rl_state;
end
$$;
