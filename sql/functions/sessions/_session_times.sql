-- Adds in UTC, so that a day is 24 hours in every caller's time zone. An offset needs no look-up, as a zone's name would.
create or replace function justpg._session_after(moment timestamptz, duration interval) returns timestamptz
language sql immutable as $$
  select timezone(interval '0', timezone(interval '0', moment) + duration)
$$;

create or replace function justpg._session_expiry(now timestamptz, ttl interval, deadline timestamptz)
returns timestamptz
language sql immutable as $$
  select least(justpg._session_after(now, ttl), deadline)
$$;

-- When a touch next writes: once it would move the expiry by a minute or by a hundredth of the ttl.
create or replace function justpg._session_slide_at(now timestamptz, ttl interval, deadline timestamptz)
returns timestamptz
language sql immutable as $$
  select case when justpg._session_after(now, ttl) < deadline
    then justpg._session_after(now, least(ttl / 100, interval '1 minute')) else 'infinity' end
$$;
