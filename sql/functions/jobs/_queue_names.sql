create or replace view justpg._queue_names as
  with recursive live (queue) as (
    select '' collate "C"
    union all
    select least((select j.queue from justpg._jobs j where j.due_at is null and j.queue > l.queue order by j.queue limit 1),
                 (select j.queue from justpg._jobs j where j.due_at is not null and j.queue > l.queue order by j.queue limit 1))
    from live l where l.queue is not null
  )
  select queue from live where queue <> ''
  union select queue from justpg._finished_queues
  union select queue from justpg._queues
  union select queue from justpg._job_schedules;
