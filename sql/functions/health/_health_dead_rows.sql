create or replace function justpg._health_dead_rows()
returns table (status text, detail text, advice text) language plpgsql as $$
begin
  return query
    select 'warn',
      format('justpg.%s has %s dead rows beside %s live ones, takes %s, and was %s.', t.name, t.dead_rows, t.live_rows,
             pg_size_pretty(t.bytes),
             case when t.vacuumed_at is null then 'never vacuumed'
                  else format('vacuumed %s ago', justpg._duration_text(clock_timestamp() - t.vacuumed_at)) end),
      format('Clear any finding of old_transactions, then run VACUUM justpg.%I. If it comes back, lower autovacuum_naptime to 15s and raise autovacuum_max_workers.', t.name)
    from justpg._table_stats t
    where t.dead_rows > greatest(justpg._setting('warn_dead_rows')::integer, t.live_rows)
    order by t.dead_rows desc;
end $$;

comment on function justpg._health_dead_rows is 'Vacuum keeps up with every table.';
