create or replace function justpg.session_delete_user(user_id text, keep uuid default null) returns bigint
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._session_end_user(user_id collate "C", null, keep);
end
$$;

comment on function justpg.session_delete_user(text, uuid) is
  'Ends all of a user''s sessions, except the one whose id is keep, and returns how many.';
