create or replace function justpg._health_lock_waits()
returns table (status text, detail text, advice text) language plpgsql as $$
begin
  return query
    select 'warn',
      format('%s for a lock%s, for up to %s, behind process %s.',
             case when w.waiters = 1 then '1 call waits' else w.waiters || ' calls wait' end,
             ' on justpg.' || w.table_name, justpg._duration_text(w.waited), array_to_string(pg_blocking_pids(w.first_pid), ', ')),
      'A transaction keeps each key that it writes locked until it ends. Write shared keys last, or outside the transaction; '
      'invalidating by tag takes no such lock. SELECT pg_terminate_backend(pid) ends a holder that is stuck.'
    from (select table_name, count(*) as waiters, max(waited) as waited, (array_agg(pid order by waited desc nulls last))[1] as first_pid
          from justpg._lock_waits group by table_name) w
    where w.waited > justpg._setting('warn_lock_wait')::interval
    order by w.waited desc;
end $$;

comment on function justpg._health_lock_waits is 'No call has waited long for a lock.';
