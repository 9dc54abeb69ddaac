-- rl_hit_many for calls that share a limit but differ in max or cost. They are decided one at a time
-- in memory, and each row is written once.
create or replace function justpg._rl_hit_in_turn(
  keys text[], maxes bigint[], periods interval[], costs bigint[], algorithms text[]
) returns table (allowed boolean, remaining bigint, retry_after interval, reset_after interval)
language plpgsql as $$
declare
  now bigint;
  hit record;
  latest justpg._rl_state;
  allowances boolean[] := array_fill(false, array[cardinality(keys)]);
  remainders bigint[] := array_fill(0::bigint, array[cardinality(keys)]);
  retries interval[] := array_fill(interval '0', array[cardinality(keys)]);
  resets interval[] := retries;
begin
  perform justpg._rl_lock(keys, periods, algorithms);
  now := justpg._rl_micros(clock_timestamp());

  for hit in
    select c.*, lag(c.place) over same_limit is null as is_first, lead(c.place) over same_limit is null as is_last
    from justpg._rl_calls(keys, maxes, periods, costs, algorithms) c
    window same_limit as (partition by c.key, c.period, c.algorithm order by c.place)
  loop
    if hit.is_first then
      latest := (select l.state from justpg._rate_limits l
        where l.key = hit.key and l.period = hit.period and l.algorithm = hit.algorithm);
    end if;

    latest := justpg._rl_apply(latest, hit.algorithm, hit.period, hit.max, hit.cost, 1, now);
    allowances[hit.place] := latest.granted = 1;
    remainders[hit.place] := justpg._rl_remaining(latest, hit.max);
    retries[hit.place] := justpg._rl_retry_after(latest, latest.granted = 1);
    resets[hit.place] := justpg._rl_reset_after(latest);

    if hit.is_last then
      update justpg._rate_limits l set state = latest
      where l.key = hit.key and l.period = hit.period and l.algorithm = hit.algorithm;
    end if;
  end loop;

  return query select * from unnest(allowances, remainders, retries, resets);
end
$$;
