create or replace function justpg._upkeep_stream_retention(batch integer) returns integer
language plpgsql set enable_bitmapscan = off as $$
declare
  due_by constant timestamptz := clock_timestamp();
  name text;
  state justpg._stream_states;
  removed integer := 0;
  visited integer := 0;
begin
  -- A few streams to a transaction, as each one's lock is held to its end.
  for name in select s.stream from justpg._stream_states s where s.sweep_at <= due_by order by s.sweep_at limit 32 loop
    visited := visited + 1;
    continue when not justpg._stream_try_lock(name);
    state := justpg._stream_lock(name);
    continue when state.sweep_at is null;
    removed := removed + justpg._stream_trim(state, state.max_length, state.max_age, 5 * batch);
    exit when removed >= 5 * batch;
  end loop;
  return case when visited = 32 and removed > 0 then batch else removed end;
end $$;
