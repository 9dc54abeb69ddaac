-- GCRA. Each unit takes period / max to come back, so the bucket is full again at exactly
-- expires_at - slack / max. Keeping that fraction makes the arithmetic exact at any rate.
create or replace function justpg._rl_bucket(
  expires_at bigint, slack bigint, period bigint, max bigint, cost bigint, hits bigint, now bigint
) returns justpg._rl_state
language plpgsql immutable as $$
declare
  -- A slack stored under a larger max may be a whole microsecond under this one.
  fraction bigint := least(slack, max - 1);
  used bigint;
  retry_after bigint;
begin
  if expires_at > now then
    used := justpg._rl_mul_div(expires_at - now, max, period - 1 - fraction, period);
  else
    expires_at := now;
    fraction := 0;
    used := 0;
  end if;

  hits := least(hits, greatest(max - used, 0) / cost);
  if hits > 0 then
    expires_at := expires_at + justpg._rl_mul_div(hits * cost, period, max - 1 - fraction, max);
    slack := max - 1 - justpg._rl_mul_mod(hits * cost, period, max - 1 - fraction, max);
  end if;

  if used + (hits + 1) * cost > max and cost <= max then
    retry_after := expires_at - now - justpg._rl_mul_div(max - cost, period, least(slack, max - 1), max);
  end if;
  return row(now, expires_at, used + hits * cost, hits, retry_after, slack, null, null)::justpg._rl_state;
end
$$;
