create or replace function justpg.session_get(token text) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  hash bytea := justpg._session_hash(token);
  now timestamptz := clock_timestamp();
begin
  return (select s.data from justpg._sessions s where s.token_hash = hash and s.expires_at > now);
end
$$;

comment on function justpg.session_get(text) is 'A session''s data, or NULL if it is gone. Never writes.';

create or replace function justpg.session_get_many(tokens text[]) returns table (data jsonb)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  now timestamptz := clock_timestamp();
begin
  tokens := justpg._valid_array('tokens', tokens);
  return query select s.data from justpg._session_read(tokens, now) s;
end
$$;

comment on function justpg.session_get_many(text[]) is 'session_get for each token: one row each, in order.';
