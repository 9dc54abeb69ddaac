create or replace function justpg._session_lock_due(now timestamptz, batch integer)
returns table (token_hash bytea, expires_at timestamptz, needs_marker boolean)
language plpgsql as $$
begin
  return query
  select s.token_hash, s.expires_at, s.ttl is null and s.data is not null
  from justpg._sessions s where s.sweep_at <= now order by s.sweep_at limit batch for update skip locked;
end
$$;

create or replace function justpg._upkeep_sessions(batch integer) returns integer
language plpgsql as $$
declare
  now timestamptz := clock_timestamp();
  handled integer;
  live bytea[];
  saved bytea[];
  gone bytea[];
begin
  -- An expired session that came from session_save leaves a marker, so that a late save cannot revive it.
  select count(*),
    array_agg(due.token_hash) filter (where due.expires_at > now),
    array_agg(due.token_hash) filter (where due.expires_at <= now and due.needs_marker),
    array_agg(due.token_hash) filter (where due.expires_at <= now and not due.needs_marker)
  into handled, live, saved, gone
  from justpg._session_lock_due(now, batch) due;

  if handled > 0 then
    update justpg._sessions s set sweep_at = s.expires_at where s.token_hash = any(live);
    perform justpg._session_end(saved, now);
    delete from justpg._sessions s where s.token_hash = any(gone);
  end if;
  return handled;
end
$$;
