create or replace function justpg._health_old_transactions()
returns table (status text, detail text, advice text) language plpgsql as $$
begin
  return query
    select 'warn',
      format('Vacuum is held back %s transactions%s by %s.', h.xids,
             case when h.since is not null then ' and ' || justpg._duration_text(clock_timestamp() - h.since) end, h.holder),
      h.advice
    from justpg._vacuum_holders h
    where clock_timestamp() - h.since > justpg._setting('warn_transaction_time')::interval
       or h.xids > justpg._setting('warn_vacuum_held_xids')::integer
    order by h.xids desc, h.since;
end $$;

comment on function justpg._health_old_transactions is 'Nothing holds vacuum back.';
