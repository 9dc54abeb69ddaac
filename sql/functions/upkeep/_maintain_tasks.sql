create or replace function justpg._maintain_tasks()
returns text[] language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._functions_named('_upkeep_');
end $$;
