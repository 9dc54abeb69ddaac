create or replace function justpg.stream_start(stream text) returns bigint
language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_bitmapscan = off as $$
declare
  name constant text collate "C" := justpg._valid_name('stream', stream);
begin
  return coalesce((select s.trimmed_seq from justpg._stream_state(name) s), 0);
end $$;

comment on function justpg.stream_start is
  'The position before the oldest entry that a stream keeps. Unlike a read after NULL, a read after it is told if entries were trimmed meanwhile.';
