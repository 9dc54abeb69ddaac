create or replace function justpg.grant_access(role name)
returns void language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
  target text;
begin
  if not exists (select from pg_roles where rolname = justpg._required('role', role) collate "C") then
    raise exception 'justpg: role "%" does not exist', role using errcode = '22023';
  end if;

  for target in
    select 'usage on schema justpg'
    union all
    select 'execute on routine ' || oid::regprocedure
    from pg_proc
    where pronamespace = 'justpg'::regnamespace
      and proname not in ('grant_access', 'configure', 'distribute')
      -- A procedure that commits, or a view, cannot be a security definer, so its caller needs its steps.
      and (proname !~ '^_' or proname in ('_relay_step', '_require_autocommit', '_stats') or proname ~ '^_maintain_'
           -- Nor can a function that creates triggers on its caller's table.
           or proname in ('_attach_script', '_detach_script', '_drop_unused_trigger_functions'))
    union all
    select 'select on ' || oid::regclass
    from pg_class
    where relnamespace = 'justpg'::regnamespace and relkind in ('r', 'v') and relname !~ '^_'
  loop
    execute format('grant %s to %I', target, role);
  end loop;
end $$;

comment on function justpg.grant_access is
  'Lets a role call justpg''s functions and read its views, but not touch its tables. Upgrades keep the grant. Only justpg''s owner may call it.';
