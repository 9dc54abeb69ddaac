create or replace function justpg.stream_extend(stream text, consumer_group text, seqs bigint[], lease interval)
returns integer
language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_bitmapscan = off as $$
declare
  place justpg._stream_cursors;
  deadline timestamptz;
  extended integer;
begin
  seqs := justpg._valid_seqs(seqs);
  if lease is distinct from '0' then
    lease := justpg._valid_duration('lease', lease);
  end if;
  place := justpg._stream_cursor_lock(
    justpg._valid_name('stream', stream), justpg._valid_name('consumer_group', consumer_group));
  deadline := clock_timestamp() + lease;

  -- A locked lease is being acknowledged, and is not given out meanwhile.
  update justpg._stream_leases l set expires_at = deadline
  where l.ctid = any (array(
    select x.ctid from justpg._stream_leases x
    where x.group_id = place.group_id and x.seq = any (seqs) for update skip locked));
  get diagnostics extended = row_count;
  if extended > 0 then
    place.retry_at := least(place.retry_at, deadline);
    perform justpg._stream_cursor_save(place);
    perform justpg._signal('justpg:streams', array[stream]) where lease = '0';
  end if;
  return extended;
end $$;

comment on function justpg.stream_extend is
  'Makes the leases of unacknowledged entries end that long from now, and returns how many it changed. A lease of 0 gives them back at once.';
