-- Leases that count against a limit or move the groups' line go one at a time. This gives up after a
-- moment, so that a lease left in an open transaction makes others come back later instead of hang.
create or replace function justpg._queue_enter(queue text)
returns boolean language plpgsql as $$
declare
  deadline constant timestamptz := clock_timestamp() + interval '200 milliseconds';
begin
  while not pg_try_advisory_xact_lock(justpg._lock_class('queue'), hashtext(queue)) loop
    if clock_timestamp() > deadline then
      return false;
    end if;
    perform pg_sleep(0.001);
  end loop;
  return true;
end $$;
