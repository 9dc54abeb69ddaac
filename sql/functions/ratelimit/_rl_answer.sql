-- The parts of an answer, read from the state that the request left.

create or replace function justpg._rl_remaining(state justpg._rl_state, max bigint) returns bigint
language sql immutable as $$
  select greatest(max - (state).used, 0)
$$;

create or replace function justpg._rl_retry_after(state justpg._rl_state, allowed boolean) returns interval
language sql immutable as $$
  select case when allowed then interval '0' else (state).retry_after * interval '1 microsecond' end
$$;

create or replace function justpg._rl_reset_after(state justpg._rl_state) returns interval
language sql immutable as $$
  select ((state).expires_at - (state).decided_at) * interval '1 microsecond'
$$;

-- The answers to equal hits that were decided together. Each hides the effect of those granted after it.
create or replace function justpg._rl_answers(
  state justpg._rl_state, algorithm "char", period bigint, max bigint, cost bigint, hits integer
) returns table (turn integer, allowed boolean, remaining bigint, retry_after interval, reset_after interval)
language sql immutable as $$
  select turn, turn <= (state).granted,
    justpg._rl_remaining(state, max) + greatest((state).granted - turn, 0) * cost,
    justpg._rl_retry_after(state, turn <= (state).granted),
    interval '1 microsecond' * ((state).expires_at - (state).decided_at - case when algorithm = 'b' and turn < (state).granted
      then justpg._rl_mul_div(((state).granted - turn) * cost, period, (state).slack, max) else 0 end)
  from (select generate_series(1, hits) as turn) turns
$$;
