create or replace function justpg._health_dead_letters()
returns table (status text, detail text, advice text) language plpgsql as $$
begin
  return query
    select 'warn', format('The queue "%s" has %s dead %s.', q.queue, q.dead, case when q.dead = 1 then 'letter' else 'letters' end),
      format('Read the errors in justpg.jobs_dead_letter. Fix the cause and run SELECT justpg.queue_redrive(%L), or remove a job with justpg.job_delete.', q.queue)
    from justpg._queue_stats(array(
      select f.queue from justpg._queues_with_jobs f
      where exists (select from justpg._finished_jobs j where j.queue = f.queue and j.state = 'dead' offset 0))) q
    where q.dead > 0
    order by q.dead desc;
end $$;

comment on function justpg._health_dead_letters is 'No job has failed for good.';
