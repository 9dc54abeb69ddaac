create or replace function justpg.job_enqueue_and_lease(
  queue text, inout payload jsonb, lease interval default '30 seconds', priority integer default 0,
  inout max_attempts integer default 25, timeout interval default null, metadata jsonb default null,
  out id bigint, out token bigint
) language plpgsql security definer set search_path = pg_catalog, pg_temp
set enable_bitmapscan = off set enable_sort = off as $$
#variable_conflict use_variable
declare
  wanted constant text collate "C" := justpg._valid_name('queue', queue);
  idle boolean;
begin
  lease := justpg._valid_duration('lease', lease);
  idle := not exists (select from justpg._queues q
                      where q.queue = wanted and (q.paused or q.concurrency is not null or q.rate is not null))
    and justpg._job_timers(wanted, clock_timestamp(), true) is null
    and (justpg._job_pick(wanted, '', 0, null)).places = '{}';
  id := justpg._job_insert(wanted, payload, null, priority, max_attempts, null, timeout, metadata);
  if idle then
    select j.token, j.max_attempts into token, max_attempts
    from justpg._job_start(array(select j.ctid from justpg._jobs j where j.id = id), lease) j;
  else
    perform justpg._job_announce(array[wanted]);
  end if;
end $$;

comment on function justpg.job_enqueue_and_lease is
  'job_enqueue for a caller that is also an idle worker. If the queue has no other work, limit or pause, the job is leased to the caller in the same commit, and nobody is woken. Otherwise token is NULL, and the job waits its turn.';
