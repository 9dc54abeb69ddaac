-- How much of a limit is left. It stays locked until the transaction ends, so an rl_hit that costs
-- no more than this is sure to be allowed.
create or replace function justpg._rl_available(key text, max bigint, period interval, algorithm text)
returns bigint
language plpgsql as $$
begin
  perform justpg._rl_lock(array[key], array[period], array[algorithm]);
  return (select p.remaining from justpg.rl_peek(key, max, period, 1, algorithm) p);
end
$$;
