-- Connections that wait for a lock in a transaction that uses justpg's tables. A wait for a row shows as one
-- for a transaction id, while the waiter holds a tuple lock that names the table.
create or replace view justpg._lock_waits as
with locks as materialized (
  select l.pid, l.locktype, l.granted, l.waitstart, l.relation, c.relname
  from pg_catalog.pg_locks l
  left join pg_catalog.pg_class c on c.oid = l.relation and c.relnamespace = 'justpg'::regnamespace
    and l.database = (select oid from pg_catalog.pg_database where datname = current_database())
)
select pid, clock_timestamp() - min(waitstart) as waited,
  min(relname::text) filter (where locktype = 'tuple' or not granted) as table_name
from locks
group by pid
having bool_or(not granted) and bool_or(relname is not null)
  -- A wait on an application's own table or row is not justpg's.
  and not bool_or(relation is not null and relname is null and (locktype = 'tuple' or not granted));
