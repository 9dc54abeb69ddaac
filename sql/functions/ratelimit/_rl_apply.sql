-- The state after `hits` hits of one cost, of which as many are granted as fit. With no hits it only
-- brings the state up to date. Time never runs back, though callers read the clock before they
-- wait for the row.
create or replace function justpg._rl_apply(
  state justpg._rl_state, algorithm "char", period bigint, max bigint, cost bigint, hits bigint, now bigint
) returns justpg._rl_state
language sql immutable as $$
  select case -- Citus garbles the form "case algorithm when".
    when algorithm = 'f' then justpg._rl_fixed(
      (state).expires_at, (state).used, period, max, cost, hits, greatest(now, (state).decided_at))
    when algorithm = 'b' then justpg._rl_bucket(
      (state).expires_at, (state).slack, period, max, cost, hits, greatest(now, (state).decided_at))
    else justpg._rl_sliding(state, period, max, cost, hits, greatest(now, (state).decided_at))
  end
$$;
