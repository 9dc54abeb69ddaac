create or replace function justpg.session_list(for_user text)
returns table (id uuid, user_id text, data jsonb, created_at timestamptz, expires_at timestamptz)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  wanted text collate "C" := justpg._valid_key('for_user', for_user);
  now timestamptz := clock_timestamp();
begin
  return query
  select s.id, s.user_id, s.data, s.created_at, s.expires_at from justpg._sessions s
  where s.user_id = wanted and s.expires_at > now
  order by s.created_at desc;
end
$$;

comment on function justpg.session_list(text) is 'A user''s live sessions, newest first. Shows no token.';
