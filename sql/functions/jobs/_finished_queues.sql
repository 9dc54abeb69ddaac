-- Steps from one name to the next through each index, so the cost follows the queues and not the jobs.
create or replace view justpg._finished_queues as
  with recursive names (queue) as (
    (select f.queue from justpg._finished_jobs f order by f.queue limit 1)
    union all
    select (select f.queue from justpg._finished_jobs f where f.queue > n.queue order by f.queue limit 1)
    from names n where n.queue is not null
  )
  select queue from names where queue is not null;
