create or replace function justpg.session_peek_many(tokens text[])
returns table (id uuid, user_id text, data jsonb, created_at timestamptz, expires_at timestamptz, due boolean)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  now timestamptz := clock_timestamp();
begin
  tokens := justpg._valid_array('tokens', tokens);
  return query select s.id, s.user_id, s.data, s.created_at, s.expires_at, (s.slide_at <= now) is true
  from justpg._session_read(tokens, now) s;
end
$$;

comment on function justpg.session_peek_many(text[]) is
  'session_load_many that never writes. due says that a touch would: load only those, and the others need not wait for the disk.';
