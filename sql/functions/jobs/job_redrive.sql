-- Brings dead or cancelled jobs back with a full set of attempts, and returns how many.
create or replace function justpg._job_redrive(ids bigint[])
returns integer language plpgsql as $$
begin
  -- Token 0 counts as started, so the job cannot collide with a newer one that has its unique key.
  with gone as (
    delete from justpg._finished_jobs f where f.id = any(ids) and coalesce(f.state <> 'completed', false) returning f.*
  ), revived as (
    insert into justpg._jobs (id, token, run_at, due_at, created_at, timeout, state, rank, attempt, max_attempts,
      needs_success, queue, group_key, unique_key, payload, metadata, errors)
    select g.id, 0, statement_timestamp(), 'infinity', g.created_at, g.timeout, 'waiting', g.rank, 0, g.max_attempts,
      g.needs_success, g.queue, g.group_key, g.unique_key, g.payload, g.metadata, g.errors
    from gone g
    returning id
  )
  select coalesce(array_agg(r.id), '{}') into ids from revived r;

  update justpg._job_dependencies d set outcome = null where d.parent_id = any(ids);
  perform justpg._job_review(ids);
  return cardinality(ids);
end $$;

create or replace function justpg.job_redrive(id bigint)
returns boolean language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._job_redrive(array[justpg._required('id', id)]) = 1;
end $$;

comment on function justpg.job_redrive is
  'Runs a dead or cancelled job again, with the same id, its errors kept and its attempts reset. False for any other job.';

create or replace function justpg.queue_redrive(queue text)
returns bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
begin
  queue := justpg._valid_name('queue', queue);
  return justpg._job_redrive(array(select f.id from justpg._finished_jobs f where f.queue = queue and f.state = 'dead'));
end $$;

comment on function justpg.queue_redrive is 'Redrives all of a queue''s dead letters, and returns how many.';
