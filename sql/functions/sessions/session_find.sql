create or replace function justpg.session_find(filter jsonb, count integer default null)
returns table (id uuid, user_id text, data jsonb, created_at timestamptz, expires_at timestamptz)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  now timestamptz := clock_timestamp();
begin
  filter := justpg._session_object('filter', filter);
  count := case when count is not null then justpg._in_range('count', count, 1, 2147483647) end;
  return query
  select s.id, s.user_id, s.data, s.created_at, s.expires_at from justpg._sessions s
  where s.data @> filter and s.expires_at > now
  limit count;
end
$$;

comment on function justpg.session_find(jsonb, integer) is
  'The live sessions whose data contains filter, as by @>, in no order; at most count if given. Indexed. Shows no token.';
