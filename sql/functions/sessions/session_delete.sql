create or replace function justpg.session_delete(token text) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._session_end(array[justpg._session_hash(token)], clock_timestamp(), renewable => true) > 0;
end
$$;

comment on function justpg.session_delete(text) is 'Ends a session. False if it was already gone.';
