-- Inserts one job that has no unique key, parent or batch. It wakes nobody.
create or replace function justpg._job_insert(
  queue text, payload jsonb, run_at timestamptz, priority integer, max_attempts integer, group_key text,
  timeout interval, metadata jsonb
) returns bigint language plpgsql as $$
declare
  now constant timestamptz := clock_timestamp();
  id constant bigint := nextval('justpg._job_ids');
  done boolean;
begin
  if num_nonnulls(run_at, nullif(priority, 0), nullif(max_attempts, 25), group_key, timeout, metadata) = 0 then
    insert into justpg._jobs select * from justpg._job_row(id, now, queue, payload);
  else
    insert into justpg._jobs
    select * from justpg._job_row(id, now, queue, payload, run_at, priority, max_attempts, group_key, timeout, metadata);
    if group_key is not null and justpg._job_due_at(run_at, now) is null then
      done := justpg._job_line_up(array[queue], array[group_key], id);
    end if;
  end if;
  done := justpg._queue_mark(queue);
  return id;
end $$;
