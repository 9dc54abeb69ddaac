create or replace function justpg.queue_resume(queue text)
returns void language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
begin
  queue := justpg._valid_name('queue', queue);
  update justpg._queues q set paused = false where q.queue = queue and q.paused;
  perform justpg._job_announce(array[queue], null);
end $$;

comment on function justpg.queue_resume is 'Lets a paused queue run again.';
