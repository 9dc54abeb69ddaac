-- 244 random bits in 43 URL-safe characters. gen_random_uuid is core PostgreSQL's only strong random source.
create or replace function justpg._session_token() returns text
language sql volatile as $$
  select translate(encode(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()), 'base64'), '+/=', '-_')
$$;
