-- On the feed, a message is its kind, the lengths in bytes of its channel and payload, each before a space, and those two.
-- This is all but the payload.
create or replace function justpg._frame_head(kind "char", channel text, payload text)
returns text language sql stable as $$
  select case when justpg._is_utf8()
    then concat(kind, octet_length(channel), ' ', octet_length(payload), ' ', channel)
    else concat(kind, length(convert_to(channel, 'UTF8')), ' ', length(convert_to(payload, 'UTF8')), ' ', channel) end
$$;
