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
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  now timestamptz := clock_timestamp();
  due_hash bytea;
  due bytea[] := '{}';
begin
  tokens := justpg._valid_array('tokens', tokens);
  for data, due_hash in
    select s.data, case when s.slide_at <= now then s.token_hash end from justpg._session_read(tokens, now) s
  loop
    if due_hash is not null then
      due := array_append(due, due_hash);
    end if;
    return next;
  end loop;
  if cardinality(due) > 0 then
    perform justpg._session_slide(due, now);
  end if;
end
$$;

comment on function justpg.session_touch_many(text[]) is 'session_touch for each token: one row each, in order.';
