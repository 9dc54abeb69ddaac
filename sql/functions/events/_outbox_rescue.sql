-- Runs as a publisher commits while the relay is stalled, so that its messages and the backlog
-- before them go out even if no driver is left.
create or replace function justpg._outbox_rescue()
returns trigger language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  driver_listens boolean;
begin
  delete from justpg._outbox_rescues where writer = new.writer;
  perform pg_advisory_xact_lock(justpg._lock_class('outbox drain'), 0);
  if justpg._relay_runs(justpg._relay_lease()) then
    return null;
  end if;

  perform pg_notify('justpg:relay', '');
  driver_listens := exists (select from pg_stat_activity
                            where datname = current_database() and application_name = 'justpg listener');
  begin
    loop
      exit when justpg._outbox_drain(0, 1000) = 0 or driver_listens;
    end loop;
  exception when serialization_failure then
    null; -- Somebody has drained since this transaction's snapshot, and will again.
  end;
  return null;
end $$;

do $$
begin
  create constraint trigger _outbox_rescue after insert on justpg._outbox_rescues
    deferrable initially deferred for each row execute function justpg._outbox_rescue();
exception when duplicate_object then
  null; -- A constraint trigger has no "or replace".
end $$;
