create or replace function justpg.session_load_many(tokens text[])
returns table (id uuid, user_id text, data jsonb, created_at timestamptz, expires_at timestamptz)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  now timestamptz := clock_timestamp();
  due_hash bytea;
  due bytea[] := '{}';
begin
  tokens := justpg._valid_array('tokens', tokens);
  for id, user_id, data, created_at, expires_at, due_hash in
    select s.id, s.user_id, s.data, s.created_at,
      case when s.slide_at <= now then justpg._session_expiry(now, s.ttl, s.deadline) else s.expires_at end,
      case when s.slide_at <= now then s.token_hash end
    from justpg._session_read(tokens, now) s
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

comment on function justpg.session_load_many(text[]) is 'session_load for each token: one row each, in order.';

create or replace function justpg.session_load(token text)
returns table (id uuid, user_id text, data jsonb, created_at timestamptz, expires_at timestamptz)
language sql as $$
  select * from justpg.session_load_many(array[token])
$$;

comment on function justpg.session_load(text) is
  'session_touch that also returns the session''s id, user and times. The row is all NULL if the session is gone.';
