-- Sends messages when the transaction commits: through the outbox if a relay runs or has left
-- messages there that these must not overtake, and straight to NOTIFY otherwise.
create or replace function justpg._emit(kind "char", channels text[], payloads text[])
returns boolean language plpgsql as $$
declare
  size constant integer := pg_column_size(channels) + pg_column_size(payloads);
  lease bigint := justpg._relay_lease();
  notified bigint;
begin
  if lease = 0 then
    notified := coalesce(nullif(current_setting('justpg.notified_bytes', true), ''), '0');
    if notified < 8388608 then
      notified := set_config('justpg.notified_bytes', (notified + size)::text, true);
      perform justpg._notify(array_fill(kind, array[cardinality(channels)]), channels, payloads);
      -- Publishers that overlap will queue for NOTIFY's lock: ask the drivers for a relay.
      if not pg_try_advisory_xact_lock(justpg._lock_class('direct publisher'), 0) then
        perform pg_notify('justpg:relay', '');
      end if;
      return true;
    end if;
  end if;

  -- The relay cannot stop while this lock is held, so the lease read after it stays binding.
  if not pg_try_advisory_xact_lock_shared(justpg._lock_class('outbox writers'), 0) then
    perform pg_advisory_xact_lock_shared(justpg._lock_class('outbox writers'), 0);
  end if;
  lease := justpg._relay_lease();
  if lease = 0 then
    if notified is null then
      return justpg._emit(kind, channels, payloads);
    end if;
    -- NOTIFY keeps a transaction's messages in memory, so the rest of a large one goes to disk.
    lease := setval('justpg._relay_lease', 1);
  end if;

  insert into justpg._outbox (bytes, kind, channels, payloads) values (size, kind, channels, payloads);
  if not justpg._relay_runs(lease) then
    insert into justpg._outbox_rescues default values on conflict do nothing;
  end if;
  return true;
end $$;

create or replace function justpg._publish(channels text[], payloads text[])
returns boolean language sql as $$
  select case when cardinality(channels) > 0 then justpg._emit('t', channels, payloads) else true end
$$;

-- Wake-ups for drivers. Repeats may fold, and any role can listen to them.
create or replace function justpg._signal(channel text, payloads text[])
returns boolean language sql as $$
  select case when cardinality(payloads) > 0
              then justpg._emit('s', array_fill(channel, array[cardinality(payloads)]), payloads) else true end
$$;
