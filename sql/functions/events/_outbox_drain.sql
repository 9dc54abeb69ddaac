-- Notifies for the oldest outbox rows past after_id, and returns how many it took.
-- The caller holds the "outbox drain" lock.
create or replace function justpg._outbox_drain(after_id bigint, max_rows integer)
returns integer language plpgsql as $$
declare
  -- An entry for each message.
  sources tid[];
  kinds "char"[];
  channels text[];
  payloads text[];
  digests bigint[];
  taken integer;
begin
  -- One row has no other to repeat.
  if max_rows = 1 then
    delete from justpg._outbox o where ctid = (select ctid from justpg._outbox where id > after_id order by id limit 1)
    returning array_fill(o.kind, array[cardinality(o.channels)]), o.channels, o.payloads into kinds, channels, payloads;
    return case when kinds is null then 0 when justpg._notify(kinds, channels, payloads) then 1 end;
  end if;

  -- An aggregate with DISTINCT or ORDER BY here would make PostgreSQL 16 and later sort the input of them all.
  select array_agg(source), array_agg(kind), array_agg(channel), array_agg(payload),
         array_agg(case when kind = 't' and justpg._fits_notify(kind, channel, payload)
                        then hashtextextended(payload, hashtext(channel)) end)
  into sources, kinds, channels, payloads, digests
  from (select source, kind, unnest(o.channels) as channel, unnest(o.payloads) as payload
        from (select ctid as source, kind, o.channels, o.payloads,
                     sum(pg_column_size(o.channels) + pg_column_size(o.payloads))
                       over (order by id rows between unbounded preceding and 1 preceding) as bytes_before
              from justpg._outbox o where id > after_id order by id limit max_rows) o
        where coalesce(bytes_before, 0) < 4194304) m;
  if sources is null then
    return 0;
  end if;

  -- NOTIFY folds repeats within a transaction, so a repeat from another publisher waits for the next.
  if (select count(distinct digest) < count(digest) from unnest(digests) digest) then
    select array_position(sources, source) - 1 into taken
    from (select n, source, first_value(source) over (partition by digest order by n) as first_source
          from unnest(sources, digests) with ordinality m(source, digest, n) where digest is not null) seen
    where source <> first_source order by n limit 1;
    if found then
      sources := sources[:taken];
      kinds := kinds[:taken];
      channels := channels[:taken];
      payloads := payloads[:taken];
    end if;
  end if;

  delete from justpg._outbox where ctid = any (sources);
  get diagnostics taken = row_count;
  return case when justpg._notify(kinds, channels, payloads) then taken end;
end $$;
