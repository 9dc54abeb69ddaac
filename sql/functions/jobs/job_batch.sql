create or replace function justpg.job_batch_open(
  queue text, payload jsonb, priority integer default 0, max_attempts integer default 25,
  timeout interval default null, metadata jsonb default null, batch bigint default null
) returns bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  opened constant bigint := justpg.job_enqueue(queue, payload, priority => priority, max_attempts => max_attempts,
    timeout => timeout, metadata => metadata, batch => batch, on_parent_failure => 'run');
begin
  update justpg._jobs j set state = 'waiting', due_at = 'infinity' where j.id = opened;
  insert into justpg._job_batches (job_id, open) values (opened, true);
  return opened;
end $$;

comment on function justpg.job_batch_open is
  'Starts a batch: a job that runs once the batch is closed and all its members have finished, however they ended. Pass the id to job_enqueue as batch. Batches nest through batch.';

create or replace function justpg.job_batch_close(id bigint)
returns boolean language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
begin
  id := justpg._required('id', id);
  update justpg._job_batches b set open = false where b.job_id = id and b.open;
  if not found then
    return false;
  end if;
  perform justpg._job_review(array[id]);
  return true;
end $$;

comment on function justpg.job_batch_close is
  'Lets a batch finish when its members have. Members that are still running can add more. False if it is not an open batch.';

create or replace function justpg._job_join_batch(batch bigint, ids bigint[], parent_ids bigint[], new_ids bigint[])
returns void language plpgsql as $$
declare
  batch_queue text;
begin
  -- A shared lock: it keeps the batch from finishing until the caller commits, and lets others add too.
  select j.queue into batch_queue from justpg._jobs j
  where j.id = batch and coalesce(j.due_at = 'infinity', false)
    and exists (select from justpg._job_batches b where b.job_id = batch)
  for key share;
  if not found then
    raise exception 'justpg: batch % does not exist or has finished', batch using errcode = '22023';
  elsif batch = any(parent_ids) then
    raise exception 'justpg: a member of batch % cannot depend on it, as neither would ever run', batch
      using errcode = '22023';
  end if;

  insert into justpg._job_dependencies (job_id, parent_id) select batch, unnest(ids) on conflict do nothing;
  -- Members that were already there under their unique key, or were cancelled at once, may have finished unseen.
  insert into justpg._job_reviews (job_id, due_at, queue)
  select u.id, clock_timestamp(), batch_queue
  from unnest(ids, new_ids) u (id, new_id)
  where u.id <> u.new_id or parent_ids is not null;
end $$;
