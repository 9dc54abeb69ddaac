create or replace function justpg._upkeep_locks(batch integer) returns integer
language plpgsql as $$
declare
  now timestamptz := clock_timestamp();
  due text[] := array(
    select l.name from justpg._locks l where l.sweep_at <= now order by l.sweep_at limit batch for update skip locked
  );
begin
  if cardinality(due) > 0 then
    delete from justpg._locks l where l.name = any(due) and l.expires_at <= now;
    update justpg._locks l set sweep_at = l.expires_at where l.name = any(due);
  end if;
  return cardinality(due);
end
$$;
