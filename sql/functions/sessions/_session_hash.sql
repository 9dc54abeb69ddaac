create or replace function justpg._session_hash(token text) returns bytea
language sql stable as $$
  select sha256(convert_to(justpg._required('token', token), 'UTF8'))
$$;
