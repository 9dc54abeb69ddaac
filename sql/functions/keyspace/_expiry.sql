create or replace function justpg._expiry(now timestamptz, ttl interval)
returns timestamptz language sql stable as $$
  select case when ttl is null then 'infinity' else now + justpg._valid_duration('ttl', ttl) end
$$;
