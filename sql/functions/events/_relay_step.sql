create or replace function justpg._relay_step(relay justpg._relay, take_over boolean)
returns justpg._relay language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_bitmapscan = off as $$
declare
  now constant timestamptz := clock_timestamp();
  -- Read before the lease and the locks: whoever they do not show will draw a later id.
  last_id constant bigint := coalesce(pg_sequence_last_value('justpg._outbox_ids'), 0);
  lease bigint;
  writers text[];
  single boolean;
  drained integer;
begin
  if not pg_try_advisory_xact_lock(justpg._lock_class('outbox drain'), 0) then
    relay.pause := case when relay.lease is not null or take_over or justpg.relay_state() <> 'running' then 0.001 end;
    return relay;
  end if;

  lease := justpg._relay_lease();
  if lease is distinct from relay.lease then
    if justpg._relay_runs(lease) and not take_over then
      relay.pause := null;
      return relay;
    end if;
    relay := row(setval('justpg._relay_lease', justpg._microseconds(now) + 1000000),
                 case when lease = 0 then last_id else 0 end, null, '{}', 'epoch', 1000, 0, now, 0);
  end if;

  if now - relay.writers_read_at > interval '20 milliseconds' then
    writers := array(select virtualtransaction from pg_locks
                     where locktype = 'advisory' and objsubid = 2
                       and classid = justpg._lock_class('outbox writers')::oid
                       and database = (select oid from pg_database where datname = current_database()));
    relay.writers_read_at := now;
    if not writers && relay.open_writers then
      relay.after_id := greatest(relay.after_id,
        (select case when relay.next_after_id is not null then least(min(id) - 1, relay.next_after_id) end
         from justpg._outbox where id > relay.after_id));
      relay.next_after_id := last_id;
      relay.open_writers := writers;
    end if;
  end if;

  single := relay.singles > 0;
  drained := justpg._outbox_drain(relay.after_id, case when single then 1 else relay.batch end);
  relay.singles := drained * greatest(relay.singles - 1, 0);
  if relay.singles > 0 then
    relay.busy_at := now;
  elsif drained > 0 then
    relay.busy_at := now;
    -- Repeats cut a batch short, and what was read past the cut is read again.
    relay.batch := least(4 * drained + 16, 1000);
    if exists (select from justpg._outbox where id > relay.after_id and id <= last_id) then
      relay.pause := 0;
      -- In a run of repeats each needs a commit of its own, and looking for the run's end costs more than that.
      relay.singles := case when drained = 1 and not single then 32 else 0 end;
    else
      -- A step costs as much as dozens of messages, so a busy relay lets more of them gather.
      relay.pause := 0.001 * least(drained, 4);
    end if;
  elsif now - relay.busy_at < interval '20 milliseconds' then
    relay.pause := 0.001;
  elsif justpg._outbox_close(relay.after_id) then
    relay.pause := null;
    return relay;
  else
    relay.pause := 0.01;
  end if;

  if not justpg._relay_runs(relay.lease - 750000) then
    relay.lease := setval('justpg._relay_lease', justpg._microseconds(clock_timestamp()) + 1000000);
  end if;
  return relay;
end $$;
