create or replace function justpg.rl_hit(
  key text, max bigint, period interval, cost bigint default 1, algorithm text default 'fixed'
) returns table (allowed boolean, remaining bigint, retry_after interval, reset_after interval)
language plpgsql security definer set search_path = pg_catalog, pg_temp rows 1 as $$
#variable_conflict use_variable
declare
  span bigint := justpg._rl_period(period);
  kind "char" := justpg._rl_algorithm(algorithm);
  now bigint := justpg._rl_micros(clock_timestamp());
  latest justpg._rl_state;
  written record;
begin
  key := justpg._valid_key('key', key);
  max := justpg._rl_amount('max', max);
  cost := justpg._rl_amount('cost', cost);

  -- A plain update is much cheaper than an upsert, and usually enough.
  loop
    update justpg._rate_limits l set state = justpg._rl_apply(l.state, kind, span, max, cost, 1, now)
    where l.key = key and l.period = span and l.algorithm = kind
    returning l.state into written;
    exit when found;

    insert into justpg._rate_limits as l (key, period, algorithm, sweep_at, state)
    values (key, span, kind, now + span, justpg._rl_apply(null, kind, span, max, cost, 1, now))
    on conflict do nothing
    returning l.state into written;
    exit when found;
  end loop;

  latest := written.state;
  allowed := latest.granted = 1;
  remaining := justpg._rl_remaining(latest, max);
  retry_after := justpg._rl_retry_after(latest, allowed);
  reset_after := justpg._rl_reset_after(latest);
  return next;
end
$$;

comment on function justpg.rl_hit(text, bigint, interval, bigint, text) is
  'Uses cost of the key''s allowance of max per period, if that much is left. The algorithm is fixed, sliding or bucket. A denied hit uses nothing, and a rollback refunds a hit. retry_after is NULL when cost is over max.';

create or replace function justpg.rl_hit_many(
  keys text[], maxes bigint[], periods interval[], costs bigint[] default null, algorithms text[] default null
) returns table (allowed boolean, remaining bigint, retry_after interval, reset_after interval)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  size integer := cardinality(justpg._valid_array('keys', keys));
  now bigint := justpg._rl_micros(clock_timestamp());
begin
  maxes := justpg._valid_array('maxes', maxes, size);
  periods := justpg._valid_array('periods', periods, size);
  costs := justpg._valid_array('costs', coalesce(costs, array_fill(1::bigint, array[size])), size);
  algorithms := justpg._valid_array('algorithms', coalesce(algorithms, array_fill('fixed'::text, array[size])), size);

  -- Equal hits on one limit are decided together: the first `granted` of them pass.
  return query
  with runs as (
    select c.key, c.period, c.algorithm, min(c.max) as max, min(c.cost) as cost, count(*) as hits,
      array_agg(c.place) as places, min(c.max) <> max(c.max) or min(c.cost) <> max(c.cost) as mixed
    from justpg._rl_calls(keys, maxes, periods, costs, algorithms) c
    group by 1, 2, 3
    order by 1, 2, 3
  ), written as (
    insert into justpg._rate_limits as l (key, period, algorithm, max, cost, hits, sweep_at, state)
    select r.key, r.period, r.algorithm, r.max, r.cost, r.hits, now + r.period,
      justpg._rl_apply(null, r.algorithm, r.period, r.max, r.cost, r.hits, now)
    from runs r
    where not exists (select from runs where mixed)
    on conflict on constraint _rate_limits_pkey do update
    set state = justpg._rl_apply(l.state, l.algorithm, l.period, excluded.max, excluded.cost, excluded.hits, now)
    returning l.key, l.period, l.algorithm, (l.state).granted, l.state
  ), turns as (
    -- No nested loop can run a full join, whatever sizes the planner expects.
    select unnest(r.places) as place, generate_series(w.granted - 1, w.granted - r.hits, -1) as later_grants,
      r.algorithm, r.period, r.max, r.cost, w.state,
      justpg._rl_remaining(w.state, r.max) as last_remaining,
      justpg._rl_retry_after(w.state, false) as wait,
      justpg._rl_reset_after(w.state) as last_reset
    from runs r full join written w using (key, period, algorithm)
  )
  select t.later_grants >= 0,
    t.last_remaining + greatest(t.later_grants, 0) * t.cost,
    case when t.later_grants >= 0 then interval '0' else t.wait end,
    case when t.algorithm = 'b' and t.later_grants > 0
      then justpg._rl_earlier_reset(t.state, t.period, t.max, t.later_grants * t.cost) else t.last_reset end
  from turns t
  where t.later_grants is not null
  order by t.place;

  if not found then
    return query select * from justpg._rl_hit_in_turn(keys, maxes, periods, costs, algorithms);
  end if;
end
$$;

comment on function justpg.rl_hit_many(text[], bigint[], interval[], bigint[], text[]) is
  'rl_hit for each entry of the arrays: one row each, in order, with the answers that the calls would give one by one.';
