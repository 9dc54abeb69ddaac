create or replace function justpg.session_create(
  data jsonb, ttl interval default '24 hours', user_id text default null, max_age interval default '30 days'
) returns text
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  now timestamptz := clock_timestamp();
begin
  return justpg._session_insert(gen_random_uuid(),
    case when user_id is not null then justpg._valid_key('user_id', user_id) end,
    justpg._session_object('data', data),
    justpg._valid_duration('ttl', ttl), justpg._valid_duration('max_age', max_age), now, now);
end
$$;

comment on function justpg.session_create(jsonb, interval, text, interval) is
  'Starts a session and returns its secret token, of which only a hash is stored. It ends after ttl without use, or max_age after it began.';
