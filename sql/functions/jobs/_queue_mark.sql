-- Records that a queue is in use. A connection does so once a day, and remembers it in a setting, which a rollback
-- undoes with the row. So enqueuers read no table for it and share no row.
create or replace function justpg._queue_mark(queue text)
returns boolean language plpgsql as $$
declare
  setting constant text := 'justpg.queue_mark_' || (hashtext(queue collate "C") & 4095)::text;
  -- The table's oid tells a schema that was installed anew.
  mark constant text := concat_ws(' ', 'justpg._queue_marks'::regclass::oid, date_part('epoch', clock_timestamp())::bigint / 86400, queue);
begin
  if current_setting(setting, true) = mark collate "C" then
    return false;
  end if;
  insert into justpg._queue_marks (queue) values (queue);
  return set_config(setting, mark, false) is not null;
end $$;
