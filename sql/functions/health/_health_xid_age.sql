create or replace function justpg._health_xid_age()
returns table (status text, detail text, advice text) language plpgsql as $$
declare
  max_age constant bigint := justpg._setting('warn_xid_age');
begin
  -- Any database's age can stop the whole server.
  return query
    select case when age(d.datfrozenxid) > 2 * max_age then 'fail' else 'warn' end,
      format('The database %s has gone unfrozen for %s transactions. The server stops writing at about 2.1 billion.',
             d.datname, age(d.datfrozenxid)),
      format('Clear any finding of old_transactions, then run VACUUM (FREEZE) in %s.', d.datname)
    from pg_database d
    where age(d.datfrozenxid) > max_age
    order by age(d.datfrozenxid) desc;
end $$;

comment on function justpg._health_xid_age is 'Every database is far from transaction id wraparound.';
