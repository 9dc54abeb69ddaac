create or replace function justpg._upkeep_rate_limits(batch integer) returns integer
language plpgsql as $$
declare
  now bigint := justpg._rl_micros(clock_timestamp());
  due record;
  handled integer := 0;
begin
  for due in
    select l.key, l.period, l.algorithm, (l.state).expires_at from justpg._rate_limits l
    where l.sweep_at <= now order by l.sweep_at limit batch for update skip locked
  loop
    if due.expires_at > now then
      update justpg._rate_limits l set sweep_at = due.expires_at
      where l.key = due.key and l.period = due.period and l.algorithm = due.algorithm;
    else
      delete from justpg._rate_limits l
      where l.key = due.key and l.period = due.period and l.algorithm = due.algorithm;
    end if;
    handled := handled + 1;
  end loop;
  return handled;
end
$$;
