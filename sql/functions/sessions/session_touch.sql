create or replace function justpg.session_touch(token text) returns jsonb
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  hash bytea := justpg._session_hash(token);
  now timestamptz := clock_timestamp();
  data jsonb;
  due boolean;
begin
  select s.data, s.slide_at <= now into data, due
  from justpg._sessions s where s.token_hash = hash and s.expires_at > now;
  if due then
    perform justpg._session_slide(array[hash], now);
  end if;
  return data;
end
$$;

comment on function justpg.session_touch(text) is
  'A session''s data, or NULL if it is gone. Slides the idle expiry, unless that would move it by less than a minute and less than a hundredth of the ttl.';

create or replace function justpg.session_touch_many(tokens text[]) returns table (data jsonb)
language sql as $$
  select s.data from justpg.session_load_many(tokens) s
$$;

comment on function justpg.session_touch_many(text[]) is 'session_touch for each token: one row each, in order.';
