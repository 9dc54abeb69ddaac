-- A message on the feed: its kind, the lengths in bytes of its channel and payload, each before a space, and those two.
create or replace function justpg._frame(kind "char", channel text, payload text)
returns text language sql stable as $$
  select case when justpg._is_utf8()
    then concat(kind, octet_length(channel), ' ', octet_length(payload), ' ', channel, payload)
    else concat(kind, length(convert_to(channel, 'UTF8')), ' ', length(convert_to(payload, 'UTF8')), ' ', channel, payload) end
$$;

-- The one place where messages become notifications. Each goes out twice: verbatim on its own
-- channel if NOTIFY can carry it, and on the feed, where drivers get every message whole.
--
-- A feed notification is a mark, a serial that stops NOTIFY from folding it, a colon and content.
-- "(" says that verbatim copies follow, which a driver must not take for bare NOTIFYs.
-- "+" carries a piece of the frames and "." the last piece.
create or replace function justpg._notify(kinds "char"[], channels text[], payloads text[])
returns boolean language plpgsql as $$
declare
  -- In bytes of UTF-8, which other encodings can make longer.
  piece constant integer := case when justpg._is_utf8() then 7950 else 3950 end;
  serial constant text := justpg._microseconds(clock_timestamp());
  frames bytea;
  start integer := 0;
  stop integer;
  sent text;
begin
  if kinds && '{t,b}' then
    sent := pg_notify('justpg:feed', '(' || serial || ':');
  end if;

  select count(case when justpg._fits_notify(kind, channel, payload) then pg_notify(channel, payload) end),
         convert_to(string_agg(justpg._frame(kind, channel, payload), '') filter (where kind <> 's'), 'UTF8')
  into sent, frames
  from (select unnest(kinds), unnest(channels), unnest(payloads)) m(kind, channel, payload);

  while start < length(frames) loop
    stop := least(start + piece, length(frames));
    -- A piece must not end inside a character.
    while case when stop < length(frames) then get_byte(frames, stop) & 192 = 128 end loop
      stop := stop - 1;
    end loop;
    sent := pg_notify('justpg:feed', concat(case when stop < length(frames) then '+' else '.' end, serial, '-', start, ':',
                                            convert_from(substr(frames, start + 1, stop - start), 'UTF8')));
    start := stop;
  end loop;
  return true;
end $$;
