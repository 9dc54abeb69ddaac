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
