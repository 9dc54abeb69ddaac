-- The one place where messages become notifications. Each goes out twice: verbatim on its own
-- channel if NOTIFY can carry it, and on the feed, where drivers get every message whole.
--
-- A feed notification is a mark, a serial that stops NOTIFY from folding it, a colon and content.
-- "(" says that verbatim copies follow, which a driver must not take for bare NOTIFYs.
-- "+" carries a piece of the frames and "." the last piece.
create or replace function justpg._notify(kinds "char"[], channels text[], payloads text[])
returns boolean language plpgsql as $$
declare
  serial constant text := justpg._microseconds(clock_timestamp());
  unsent text := '';
  sent text;
begin
  if kinds && '{t,b}' then
    sent := pg_notify('justpg:feed', '(' || serial || ':');
  end if;

  -- A query costs less for each message than a loop, but far more to start and for each byte.
  if cardinality(kinds) > 8 and pg_column_size(payloads) < 1000 * cardinality(kinds) then
    select count(case when justpg._fits_notify(kind, channel, payload) then pg_notify(channel, payload) end),
           coalesce(string_agg(justpg._frame_head(kind, channel, payload) || payload, '') filter (where kind <> 's'), '')
    into sent, unsent
    from (select unnest(kinds), unnest(channels), unnest(payloads)) m(kind, channel, payload);
    unsent := justpg._feed_pieces(serial, '', convert_to(unsent, 'UTF8'));
  else
    for n in 1..cardinality(kinds) loop
      if justpg._fits_notify(kinds[n], channels[n], payloads[n]) then
        sent := pg_notify(channels[n], payloads[n]);
      end if;
      continue when kinds[n] = 's';
      unsent := unsent || justpg._frame_head(kinds[n], channels[n], payloads[n]);
      if octet_length(unsent) + octet_length(payloads[n]) < 1000 then
        unsent := unsent || payloads[n];
      else
        unsent := justpg._feed_pieces(serial || '/' || n, unsent, convert_to(payloads[n], 'UTF8'));
      end if;
    end loop;
  end if;

  if kinds && '{t,b}' then
    sent := pg_notify('justpg:feed', '.' || serial || ':' || unsent);
  end if;
  return true;
end $$;
