create or replace function justpg.stream_extend_many(
  stream text, consumer_group text, seqs bigint[], lease interval default '30 seconds'
) returns bigint
language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_bitmapscan = off as $$
declare
  place justpg._stream_cursors;
  deadline timestamptz;
  extended bigint;
begin
  seqs := justpg._valid_seqs(seqs);
  lease := justpg._valid_delay('lease', lease);
  place := justpg._stream_cursor_lock(
    justpg._valid_name('stream', stream) collate "C", justpg._valid_name('consumer_group', consumer_group));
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

create or replace function justpg.stream_extend(stream text, consumer_group text, seq bigint, lease interval default '30 seconds')
returns boolean language sql as $$ select justpg.stream_extend_many(stream, consumer_group, array[seq], lease) = 1 $$;

comment on function justpg.stream_extend is
  'Makes an entry''s lease end that long from now. A lease of 0 gives it back at once. False once it is acknowledged.';
comment on function justpg.stream_extend_many is 'Extends several leases, and returns how many it changed.';
