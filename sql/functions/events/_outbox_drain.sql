-- Notifies for the oldest outbox rows past after_id, and returns how many it took.
-- The caller holds the "outbox drain" lock.
create or replace function justpg._outbox_drain(after_id bigint, max_rows integer)
returns integer language plpgsql as $$
declare
  ids bigint[];
  first_repeat bigint;
begin
  ids := array(select id
               from (select id, sum(bytes) over (order by id rows unbounded preceding) - bytes as bytes_before
                     from (select id, pg_column_size(channels) + pg_column_size(payloads) as bytes
                           from justpg._outbox where id > after_id order by id limit max_rows) oldest) running
               where bytes_before < 4194304);
  if ids = '{}' then
    return 0;
  end if;

  -- NOTIFY folds repeats within a transaction, so a repeat from another publisher waits for the next.
  if cardinality(ids) > 1 then
    select min(id) into first_repeat
    from (select id, min(id) over (partition by hashtextextended(payload, hashtext(channel))) as first_id
          from (select id, kind, unnest(channels) as channel, unnest(payloads) as payload
                from justpg._outbox where id = any (ids) and kind = 't') m
          where justpg._fits_notify(kind, channel, payload)) seen
    where id > first_id;
    ids := coalesce(ids[:array_position(ids, first_repeat) - 1], ids);
  end if;

  with taken as (delete from justpg._outbox where id = any (ids) returning id, kind, channels, payloads)
  select cardinality(ids) into max_rows
  from (select justpg._notify(array_agg(kind), array_agg(channel), array_agg(payload))
        from (select kind, unnest(channels) as channel, unnest(payloads) as payload
              from (select * from taken order by id) in_order) m) notified;
  return max_rows;
end $$;
