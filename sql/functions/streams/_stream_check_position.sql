-- Refuses a position from which reading would miss entries.
create or replace function justpg._stream_check_position(name text, after bigint) returns void
language plpgsql as $$
declare
  state record;
begin
  select s.trimmed_seq, s.last_seq into state from justpg._stream_state(name) s;
  if after >= 0 and after < state.trimmed_seq then
    raise exception 'justpg: entries of stream "%" after position % were trimmed', name, after
      using errcode = 'JP410', hint = 'Read with after => NULL to go on from the oldest entry that is kept.';
  elsif after < 0 or after > coalesce(state.last_seq, 0) and after > coalesce(pg_sequence_last_value('justpg._stream_seq'), 0) then
    raise exception 'justpg: after must be a seq that stream "%" has given out, and % is not', name, after
      using errcode = '22023';
  end if;
end $$;
