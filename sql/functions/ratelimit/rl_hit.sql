-- Its plans settle on the generic one by themselves, so it spares each call the other pinned settings.
create or replace function justpg.rl_hit(
  key text, max bigint, period interval, cost bigint default 1, algorithm text default 'fixed'
) returns table (allowed boolean, remaining bigint, retry_after interval, reset_after interval)
language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off rows 1 as $$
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
  -- A shorter wait is like any network delay, and not worth a second write on a busy key.
  if justpg._rl_micros(clock_timestamp()) - latest.decided_at > 25000 then
    latest := justpg._rl_decide_again(latest, key, kind, span, max, cost);
  end if;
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
language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_hashagg = off as $$
declare
  size integer := cardinality(justpg._valid_array('keys', keys));
  now bigint := justpg._rl_micros(clock_timestamp());
  first_period bigint;
  first_state justpg._rl_state;
begin
  if (size = all(array[cardinality(maxes), cardinality(periods), cardinality(costs), cardinality(algorithms)])) is not true then
    maxes := justpg._valid_array('maxes', maxes, size);
    periods := justpg._valid_array('periods', periods, size);
    costs := justpg._valid_array('costs', coalesce(costs, array_fill(1::bigint, array[size])), size);
    algorithms := justpg._valid_array('algorithms', coalesce(algorithms, array_fill('fixed'::text, array[size])), size);
  end if;

  -- Hits on one limit that differ in max or cost can only be decided in turn.
  if (maxes[1] = all(maxes) and costs[1] = all(costs)) is not true then
    if exists (
      select from justpg._rl_calls(keys, maxes, periods, costs, algorithms) c
      group by c.key collate "C", c.period, c.algorithm
      having min(c.max) <> max(c.max) or min(c.cost) <> max(c.cost)
    ) then
      return query select h.allowed, h.remaining, h.retry_after, h.reset_after
      from justpg.rl_hit_all_many(size, keys, maxes, periods, costs, algorithms) h;
      return;
    end if;
  elsif keys[1] <> keys[size] and algorithms[1] = all(algorithms) then
    -- The upsert wants a new row's state even for rows that exist. Under one limit it is the same for all.
    first_period := justpg._rl_period(periods[1]);
    first_state := justpg._rl_apply(null, justpg._rl_algorithm(algorithms[1]), first_period,
      justpg._rl_amount('max', maxes[1]), justpg._rl_amount('cost', costs[1]), 1, now);
  end if;

  -- The hits on each limit are equal, so they are decided together: the first `granted` of them pass.
  return query
  with written as (
    insert into justpg._rate_limits as l (key, period, algorithm, max, cost, places, sweep_at, state)
    select c.key collate "C", c.period, c.algorithm, min(c.max), min(c.cost), array_agg(c.place), now + c.period,
      coalesce(case when count(*) = 1 and c.period = first_period then first_state end,
        justpg._rl_apply(null, c.algorithm, c.period, min(c.max), min(c.cost), count(*), now))
    from justpg._rl_calls(keys, maxes, periods, costs, algorithms) c
    group by 1, 2, 3
    order by 1, 2, 3
    on conflict on constraint _rate_limits_pkey do update
    set max = excluded.max, cost = excluded.cost, places = excluded.places, state = justpg._rl_apply(
      l.state, l.algorithm, l.period, excluded.max, excluded.cost, cardinality(excluded.places), now)
    returning l.period, l.algorithm, l.max, l.cost, l.places, (l.state).granted, (l.state).slack,
      justpg._rl_remaining(l.state, l.max) as last_remaining, justpg._rl_retry_after(l.state, false) as wait,
      justpg._rl_reset_after(l.state) as last_reset
  )
  -- `later` counts the hits granted after this one, whose effect its answer must not show.
  select t.later >= 0,
    t.last_remaining + greatest(t.later, 0) * t.cost,
    case when t.later >= 0 then interval '0' else t.wait end,
    case when t.later > 0 and t.algorithm = 'b'
      then t.last_reset - justpg._rl_mul_div(t.later * t.cost, t.period, t.slack, t.max) * interval '1 microsecond'
      else t.last_reset end
  from (
    select w.*, unnest(w.places) as place, generate_series(w.granted - 1, w.granted - cardinality(w.places), -1) as later
    from written w
  ) t
  order by t.place;
end
$$;

comment on function justpg.rl_hit_many(text[], bigint[], interval[], bigint[], text[]) is
  'rl_hit for each entry of the arrays: one row each, in order, with the answers that the calls would give one by one.';
