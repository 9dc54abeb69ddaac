-- Of these locked jobs, returns those that may start. The others wait for the running job that has their key.
create or replace function justpg._job_claim_keys(places tid[])
returns tid[] language plpgsql as $$
declare
  job record;
  behind tid[] := '{}';
begin
  for job in
    select j.ctid, j.queue, j.unique_key from justpg._jobs j
    where j.ctid = any(places) and j.unique_key || '' is not null
    order by j.unique_key, j.id
  loop
    -- Looking first avoids a wait for a handler that has completed its job but not yet committed.
    insert into justpg._job_running_keys (queue, unique_key)
    select job.queue, job.unique_key
    where not justpg._job_key_runs(job.queue, job.unique_key)
    on conflict do nothing;
    if not found then
      behind := behind || job.ctid;
    end if;
  end loop;

  if behind = '{}' then
    return places;
  end if;
  update justpg._jobs j set state = 'waiting', due_at = justpg._job_key_recheck() where j.ctid = any(behind);
  return array(select p from unnest(places) p where p not in (select unnest(behind)));
end $$;
