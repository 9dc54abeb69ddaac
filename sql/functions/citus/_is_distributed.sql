create or replace function justpg._is_distributed()
returns boolean language plpgsql stable as $$
declare
  tables constant regclass := to_regclass('pg_catalog.pg_dist_partition');
  distributed boolean := false;
begin
  if tables is not null then
    execute format('select exists (select from %s where logicalrelid = $1)', tables)
    into distributed using 'justpg._keyspace'::regclass;
  end if;
  return distributed;
end $$;
