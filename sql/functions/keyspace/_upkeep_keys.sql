create or replace function justpg._lock_due_keys(now timestamptz, batch integer)
returns table (db smallint, key bytea, expires_at timestamptz) language plpgsql as $$
begin
  return query select k.db, k.key, k.expires_at from justpg._keyspace k
               where k.sweep_at <= now order by k.sweep_at limit batch for update skip locked;
end $$;

-- Removes expired keys, and puts off the next look at those whose expiry has moved on.
create or replace function justpg._upkeep_keys(batch integer)
returns integer language plpgsql as $$
declare
  now constant timestamptz := clock_timestamp();
  due record;
  handled integer := 0;
begin
  for due in
    select db, count(*) as total,
           array_agg(key) filter (where expires_at <= now) as expired,
           array_agg(key) filter (where expires_at > now) as renewed
    from justpg._lock_due_keys(now, batch)
    group by db
  loop
    delete from justpg._keyspace where key = any (due.expired) and db = due.db;
    update justpg._keyspace set sweep_at = expires_at where key = any (due.renewed) and db = due.db;
    handled := handled + due.total;
  end loop;
  return handled;
end $$;
