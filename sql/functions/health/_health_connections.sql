create or replace function justpg._health_connections()
returns table (status text, detail text, advice text) language plpgsql as $$
declare
  used constant bigint := (select sum(numbackends) from pg_stat_database);
  allowed constant integer := current_setting('max_connections')::integer - current_setting('superuser_reserved_connections')::integer;
begin
  if used >= 0.9 * allowed then
    return query select 'warn', format('%s of %s connections are in use.', used, allowed),
      'Lower pool_max_conns: the driver merges calls, so a few connections serve thousands of callers. Or add PgBouncer, or raise max_connections.';
  end if;
end $$;

comment on function justpg._health_connections is 'The server has connections to spare.';
