-- From PostgreSQL's own counters, so that the cost does not grow with the rows.
create or replace view justpg._table_stats as
select c.oid as relid, c.relname::text as name, c.reloptions as options,
  pg_total_relation_size(c.oid) as bytes,
  pg_stat_get_live_tuples(c.oid) as live_rows,
  pg_stat_get_dead_tuples(c.oid) as dead_rows,
  pg_stat_get_tuples_inserted(c.oid) + pg_stat_get_tuples_updated(c.oid) + pg_stat_get_tuples_deleted(c.oid) as writes,
  greatest(pg_stat_get_last_vacuum_time(c.oid), pg_stat_get_last_autovacuum_time(c.oid)) as vacuumed_at
from pg_catalog.pg_class c
where c.relnamespace = 'justpg'::regnamespace and c.relkind = 'r' and c.relname <> 'schema_version';
