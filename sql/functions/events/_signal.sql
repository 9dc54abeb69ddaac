-- Wake-ups for drivers. Repeats may fold, and any role can listen to them.
create or replace function justpg._signal(channel text, payloads text[])
returns boolean language sql as $$
  select case when cardinality(payloads) > 0
              then justpg._emit('s', array_fill(channel, array[cardinality(payloads)]), payloads) else true end
$$;
