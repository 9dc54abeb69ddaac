create or replace function justpg.session_revoke(user_id text, id uuid) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._session_end_user(user_id collate "C", justpg._required('id', id), null) > 0;
end
$$;

comment on function justpg.session_revoke(text, uuid) is
  'Ends one of a user''s sessions, by the id that session_list shows. False if it is gone or is not theirs.';
