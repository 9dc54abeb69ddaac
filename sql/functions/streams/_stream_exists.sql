create or replace function justpg._stream_exists(name text) returns boolean
language sql stable as $$
  select exists (select from justpg._stream_state(name) s where not s.deleted)
    or exists (select from justpg._stream_unnumbered(name))
$$;
