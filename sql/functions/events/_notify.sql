-- The one place where messages become notifications. Each goes out twice: verbatim on its own
-- channel if NOTIFY can carry it, and on the feed, where drivers get every message whole.
--
-- A feed notification is a mark, a serial that stops NOTIFY from folding it, a colon and base64.
-- "(" says that verbatim copies follow, which a driver must not take for bare NOTIFYs.
-- "+" carries a piece of the frames and "." the last piece.
-- A frame is a channel and a payload, each after its length in four bytes.
create or replace function justpg._notify(kinds "char"[], channels text[], payloads text[])
returns void language plpgsql as $$
declare
  piece constant integer := 5700;
  serial constant text := justpg._microseconds(clock_timestamp());
  frames bytea;
  sent bigint;
begin
  if kinds && '{t,b}' then
    sent := length(pg_notify('justpg:feed', '(' || serial || ':')::text);
  end if;

  select count(case when justpg._fits_notify(kind, channel, payload) then pg_notify(channel, payload) end),
         string_agg(justpg._frame(convert_to(channel, 'UTF8'))
                    || justpg._frame(case kind when 'b' then decode(payload, 'base64') else convert_to(payload, 'UTF8') end),
                    '') filter (where kind <> 's')
  into sent, frames
  from rows from (unnest(kinds), unnest(channels), unnest(payloads)) m(kind, channel, payload);

  for start in 1..coalesce(length(frames), 0) by piece loop
    sent := length(pg_notify('justpg:feed',
      case when start + piece > length(frames) then '.' else '+' end
      || serial || '-' || start || ':' || encode(substr(frames, start, piece), 'base64'))::text);
  end loop;
end $$;
