-- Delivers what a lost relay left behind.
create or replace function justpg._upkeep_outbox(batch integer)
returns integer language plpgsql as $$
begin
  if justpg.relay_state() <> 'stalled' or not pg_try_advisory_xact_lock(justpg._lock_class('outbox drain'), 0) then
    return 0;
  end if;
  if justpg._outbox_drain(0, batch) > 0 then
    return batch;
  end if;
  perform justpg._outbox_close(0);
  return 0;
end $$;
