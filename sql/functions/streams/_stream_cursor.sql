create or replace function justpg._stream_cursor(id bigint) returns setof justpg._stream_cursors
language sql stable as $$
  select * from justpg._stream_cursors c where c.group_id = id order by c.turn desc limit 1
$$;

-- Takes the lock that guards a group's cursor, and returns the cursor: all NULL if there is no such group.
create or replace function justpg._stream_cursor_lock(stream text, consumer_group text) returns justpg._stream_cursors
language plpgsql as $$
declare
  locked bigint;
  result justpg._stream_cursors;
begin
  select g.id into locked from justpg._stream_groups g
  where g.stream = _stream_cursor_lock.stream and g.name = consumer_group for update;
  select * into result from justpg._stream_cursor(locked);
  return result;
end $$;

create or replace function justpg._stream_cursor_save(moved justpg._stream_cursors) returns void
language plpgsql as $$
begin
  update justpg._stream_cursors c
  set turn = c.turn + 1, last_seq = moved.last_seq, last_ordinal = moved.last_ordinal, retry_at = moved.retry_at
  where c.group_id = moved.group_id and c.turn = moved.turn;
end $$;
