-- Each function justpg._health_<check>() returns that check's findings, and none if all is well.
-- Its comment is what health() says then.
create or replace function justpg.health()
returns table (check_name text, status text, detail text, advice text)
language plpgsql security definer set search_path = pg_catalog, pg_temp set lock_timeout = '2s' as $$
declare
  found_any bigint;
begin
  if pg_is_in_recovery() then
    return query select 'primary', 'fail', 'This server is a standby.',
      'Connect to the primary. With several hosts in the URL, add target_session_attrs=read-write.';
    return;
  end if;

  foreach check_name in array justpg._functions_named('_health_') loop
    begin
      return query execute format('select $1, * from justpg.%I() limit 10', '_health_' || check_name) using check_name;
      get diagnostics found_any = row_count;
      if found_any = 0 then
        return query select check_name, 'ok',
          obj_description(format('justpg.%I()', '_health_' || check_name)::regprocedure, 'pg_proc'), null::text;
      end if;
    exception when others then
      return query select check_name, 'fail', format('The check could not run: %s.', sqlerrm),
        'Look for a connection that has locked one of justpg''s tables, such as VACUUM FULL or an upgrade, and let it end.';
    end;
  end loop;
end $$;

comment on function justpg.health is
  'Checks justpg and the server. status is ok, warn or fail, and advice says what to do. A check gives a row for each finding, up to ten.';
