create or replace function justpg._fits_notify(kind "char", channel text, payload text)
returns boolean language sql immutable as $$
  select kind <> 'b' and octet_length(channel) < 64 and octet_length(payload) < 8000
$$;
