-- The checked rows for job_enqueue_many's arguments. This inlines into the statement that reads it.
create or replace function justpg._job_rows(
  ids bigint[], queues text[], payloads jsonb[], run_ats timestamptz[], priorities integer[], max_attempts integer[],
  unique_keys text[], group_keys text[], timeouts interval[], metadata jsonb[], has_parents boolean,
  needs_success boolean, now timestamptz
) returns setof justpg._jobs language sql stable as $$
  select j.id, null::bigint,
    case when j.run_at is null then now else justpg._valid_time('run_at', j.run_at) end,
    case when has_parents then 'infinity' else justpg._job_due_at(j.run_at, now) end,
    now, null::timestamptz,
    case when j.timeout is not null then justpg._valid_duration('timeout', j.timeout) end,
    case when has_parents then 'waiting' else justpg._job_state_at(j.run_at, now) end,
    case when j.priority is null then 0 else -justpg._job_priority(j.priority) end,
    0,
    case when j.max_attempts is null then 25 else justpg._job_max_attempts(j.max_attempts) end,
    needs_success, null::boolean,
    justpg._valid_name('queue', j.queue),
    case when j.group_key is null then '' else justpg._valid_name('group_key', j.group_key) end,
    case when j.unique_key is not null then justpg._valid_key('unique_key', j.unique_key) end,
    justpg._valid_value('payload', j.payload),
    case when j.metadata is not null then justpg._valid_value('metadata', j.metadata) end,
    null::jsonb
  from (
    select unnest(ids) as id, unnest(queues) as queue, unnest(payloads) as payload, unnest(run_ats) as run_at,
      unnest(priorities) as priority, unnest(max_attempts) as max_attempts, unnest(unique_keys) as unique_key,
      unnest(group_keys) as group_key, unnest(timeouts) as timeout, unnest(metadata) as metadata
  ) j
$$;
