create or replace function justpg.rl_peek(
  key text, max bigint, period interval, cost bigint default 1, algorithm text default 'fixed'
) returns table (allowed boolean, remaining bigint, retry_after interval, reset_after interval)
language plpgsql security definer set search_path = pg_catalog, pg_temp rows 1 as $$
#variable_conflict use_variable
declare
  wanted text collate "C" := justpg._valid_key('key', key);
  span bigint := justpg._rl_period(period);
  kind "char" := justpg._rl_algorithm(algorithm);
  latest justpg._rl_state;
  stored record;
begin
  max := justpg._rl_amount('max', max);
  cost := justpg._rl_amount('cost', cost);

  -- An old snapshot can show a removed row beside this transaction's own.
  select l.state into stored from justpg._rate_limits l where l.key = wanted and l.period = span and l.algorithm = kind
  order by (l.state).decided_at desc;
  latest := justpg._rl_apply(stored.state, kind, span, max, cost, 0, justpg._microseconds(clock_timestamp()));
  remaining := justpg._rl_remaining(latest, max);
  allowed := remaining >= cost;
  retry_after := justpg._rl_retry_after(latest, allowed);
  reset_after := justpg._rl_reset_after(latest);
  return next;
end
$$;

comment on function justpg.rl_peek(text, bigint, interval, bigint, text) is
  'Whether rl_hit would allow this hit, and how much is left now. Uses nothing and never waits.';
