create or replace function justpg.rl_hit_all(
  keys text[], maxes bigint[], periods interval[], costs bigint[] default null, algorithms text[] default null
) returns table (allowed boolean, remaining bigint, retry_after interval, reset_after interval, tightest integer)
language plpgsql security definer set search_path = pg_catalog, pg_temp rows 1 as $$
declare
  size integer := cardinality(justpg._valid_array('keys', keys));
begin
  if size = 0 then
    raise exception 'justpg: keys is empty, but must name at least one limit' using errcode = '22023';
  end if;
  maxes := justpg._valid_array('maxes', maxes, size);
  periods := justpg._valid_array('periods', periods, size);
  costs := justpg._valid_array('costs', coalesce(costs, array_fill(1::bigint, array[size])), size);
  algorithms := justpg._valid_array('algorithms', coalesce(algorithms, array_fill('fixed'::text, array[size])), size);

  perform justpg._rl_lock(keys, periods, algorithms);

  -- Entries that name the same count add up, as they would one by one.
  return query
  select p.allowed, p.remaining, p.retry_after, p.reset_after, c.place::integer
  from (
    select c.key, c.max, c.period, c.algorithm, c.place, sum(justpg._rl_amount('cost', c.cost)) over (
      partition by c.key collate "C", justpg._rl_period(c.period), justpg._rl_algorithm(c.algorithm) order by c.place
    )::bigint as cost
    from unnest(keys, maxes, periods, costs, algorithms) with ordinality c (key, max, period, cost, algorithm, place)
  ) c, justpg.rl_peek(c.key, c.max, c.period, c.cost, c.algorithm) p
  where not p.allowed
  order by p.retry_after desc nulls first, c.place
  limit 1;

  -- The rows are locked and time only frees allowance, so every hit now passes.
  if not found then
    return query
    select h.allowed, h.remaining, h.retry_after, h.reset_after, h.ordinality::integer
    from justpg.rl_hit_many(keys, maxes, periods, costs, algorithms) with ordinality h
    order by h.remaining, h.reset_after desc, h.ordinality
    limit 1;
  end if;
end
$$;

comment on function justpg.rl_hit_all(text[], bigint[], interval[], bigint[], text[]) is
  'Hits every limit, or none if any would deny. Returns the answer of the tightest limit and its position in the arrays: the one with the longest wait if denied, else the one with least left.';
