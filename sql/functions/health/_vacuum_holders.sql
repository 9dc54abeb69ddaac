-- All that keeps vacuum from removing this database's dead rows. No query text is shown, since it may hold secrets.
-- since is NULL for another role's connection unless justpg's owner has pg_read_all_stats.
create or replace view justpg._vacuum_holders as
select format('process %s (role %s, application "%s")', a.pid, a.usename, a.application_name) as holder,
  greatest(age(a.backend_xmin), age(a.backend_xid)) as xids, a.xact_start as since,
  case when a.datid is null
    then 'It is a standby''s feedback: end the long query there, or turn hot_standby_feedback off.'
    else format('End it with SELECT pg_terminate_backend(%s). Run long reports on a replica, and set idle_in_transaction_session_timeout.', a.pid)
  end as advice
from pg_catalog.pg_stat_activity a
-- A writer in another database holds back every snapshot taken in this one. Vacuum ignores other vacuums.
where (a.backend_xid is not null or a.backend_xmin is not null and (a.datid is null or a.datname = current_database()))
  and a.pid <> pg_backend_pid() and a.pid not in (select pid from pg_catalog.pg_stat_progress_vacuum)
union all
select format('prepared transaction "%s" in database %s', p.gid, p.database), age(p.transaction), p.prepared,
  format('Finish it with COMMIT PREPARED %1$L or ROLLBACK PREPARED %1$L.', p.gid)
from pg_catalog.pg_prepared_xacts p
union all
select format('replication slot "%s"', s.slot_name), age(s.xmin), null,
  format('Let its standby catch up or, if it is gone, run SELECT pg_drop_replication_slot(%L).', s.slot_name)
from pg_catalog.pg_replication_slots s
where s.xmin is not null;
