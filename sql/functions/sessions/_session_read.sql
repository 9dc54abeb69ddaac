-- One row for each token, in order; all NULL where the session is gone.
create or replace function justpg._session_read(tokens text[], now timestamptz) returns setof justpg._sessions
language sql stable as $$
  select s.*
  from (select justpg._session_hash(unnest) as hash from unnest(tokens) offset 0) t
  left join lateral (
    select * from justpg._sessions s where s.token_hash = t.hash and s.expires_at > now offset 0
  ) s on true
$$;
