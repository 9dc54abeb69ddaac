-- Goes by the ttl's length in seconds, so that a clock change cannot shorten a lease of a day.
create or replace function justpg._lock_expiry(ttl interval) returns timestamptz
language sql volatile as $$
  select clock_timestamp() + make_interval(secs => date_part('epoch', ttl))
$$;
