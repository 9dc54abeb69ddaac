create or replace function justpg.stream_configure(stream text, max_length bigint default null, max_age interval default null)
returns void
language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_bitmapscan = off as $$
declare
  state justpg._stream_states;
begin
  perform justpg._check_retention(max_length, max_age);
  state := justpg._stream_lock(justpg._valid_name('stream', stream) collate "C");
  state.max_length := max_length;
  state.max_age := max_age;
  state.sweep_at := clock_timestamp();
  perform justpg._stream_save(state);
end $$;

comment on function justpg.stream_configure is
  'Sets a stream''s retention, which upkeep applies as stream_trim would. NULL means no limit, and a new stream has neither limit.';
