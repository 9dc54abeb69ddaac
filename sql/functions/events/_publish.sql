create or replace function justpg._publish(channels text[], payloads text[])
returns boolean language sql as $$
  select case when cardinality(channels) > 0 then justpg._emit('t', channels, payloads) else true end
$$;
