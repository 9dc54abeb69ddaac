-- Removes up to `batch` entries (NULL for all) from the start of a locked stream, saves it, and returns how many.
create or replace function justpg._stream_trim(state justpg._stream_states, max_length bigint, max_age interval, batch integer)
returns bigint language plpgsql as $$
declare
  cutoff constant timestamptz := clock_timestamp() - max_age;
  before constant justpg._stream_states := state;
  acknowledged bigint;
  entry record;
  oldest_at timestamptz;
begin
  select min(least(c.last_seq, (
    select min(l.seq - 1) from justpg._stream_leases l
    where l.group_id = g.id and l.attempt > 0 and l.expires_at >= c.retry_at)))
  into acknowledged
  from justpg._stream_groups g, justpg._stream_cursor(g.id) c
  where g.stream = state.stream;

  for entry in
    select e.seq, e.ordinal, e.created_at from justpg._stream_entries e
    where e.stream = before.stream and e.seq > before.trimmed_seq order by e.seq
  loop
    if entry.seq > acknowledged or entry.ordinal > before.trimmed_ordinal + batch
      or (entry.ordinal <= state.last_ordinal - max_length or entry.created_at < cutoff) is not true
    then
      oldest_at := entry.created_at;
      exit;
    end if;
    state.trimmed_seq := entry.seq;
    state.trimmed_ordinal := entry.ordinal;
  end loop;

  delete from justpg._stream_entries e
  where e.stream = state.stream and e.seq > before.trimmed_seq and e.seq <= state.trimmed_seq;
  state.sweep_at := justpg._stream_sweep_at(state, oldest_at);
  perform justpg._stream_save(state);
  return state.trimmed_ordinal - before.trimmed_ordinal;
end $$;
