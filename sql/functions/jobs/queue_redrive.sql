create or replace function justpg.queue_redrive(queue text)
returns bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
begin
  queue := justpg._valid_name('queue', queue);
  return justpg._job_redrive(array(select f.id from justpg._finished_jobs f where f.queue = queue and f.state = 'dead'));
end $$;

comment on function justpg.queue_redrive is 'Redrives all of a queue''s dead letters, and returns how many.';
