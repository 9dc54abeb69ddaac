-- Takes back a hit that was decided at the time it began to wait for its row, and decides it now.
-- Otherwise it could be denied by a window that has closed, or be counted in one.
create or replace function justpg._rl_decide_again(
  latest justpg._rl_state, key text, algorithm "char", period bigint, max bigint, cost bigint
) returns justpg._rl_state
language plpgsql as $$
#variable_conflict use_variable
declare
  newest integer := cardinality(latest.log_costs);
begin
  if latest.granted = 1 then
    latest.used := latest.used - cost;
    if algorithm = 'b' then
      latest.expires_at := latest.expires_at - justpg._rl_mul_div(cost, period, 0, max);
    elsif latest.used = 0 then
      latest := null;
    elsif algorithm = 's' then
      latest.log_costs[newest] := latest.log_costs[newest] - cost;
    end if;
  end if;

  latest := justpg._rl_apply(latest, algorithm, period, max, cost, 1, justpg._microseconds(clock_timestamp()));
  update justpg._rate_limits l set state = latest where l.key = key and l.period = period and l.algorithm = algorithm;
  return latest;
end
$$;
