-- Locks the rows of these limits until the transaction ends, making those that are missing.
create or replace function justpg._rl_lock(keys text[], periods interval[], algorithms text[]) returns void
language plpgsql as $$
begin
  insert into justpg._rate_limits (key, period, algorithm, sweep_at)
  select distinct justpg._valid_key('key', c.key) collate "C", justpg._rl_period(c.period),
    justpg._rl_algorithm(c.algorithm), 0
  from unnest(keys, periods, algorithms) c (key, period, algorithm)
  order by 1, 2, 3
  on conflict on constraint _rate_limits_pkey do update set sweep_at = 0 where false;
end
$$;
