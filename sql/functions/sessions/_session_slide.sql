-- Moves the idle expiry on. A plain index scan locks the rows in key order.
create or replace function justpg._session_slide(hashes bytea[], now timestamptz) returns void
language plpgsql set enable_bitmapscan = off as $$
begin
  update justpg._sessions s
  set expires_at = justpg._session_expiry(now, s.ttl, s.deadline),
    slide_at = justpg._session_slide_at(now, s.ttl, s.deadline)
  where s.token_hash = any(hashes) and s.expires_at > now and s.slide_at <= now;
end
$$;
