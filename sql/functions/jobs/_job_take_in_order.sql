-- Locks the next job of a group that runs in order. Null means that an earlier job still holds the group.
create or replace function justpg._job_take_in_order(queue text, group_key text)
returns tid[] language plpgsql as $$
#variable_conflict use_variable
declare
  next record;
  places tid[];
begin
  -- One statement, so that a job cannot slip between the states while they are checked.
  select
    exists (select from justpg._jobs j
            where j.group_key <> '' and j.queue = queue and j.group_key = group_key
              and j.state in ('running', 'scheduled') and (j.token is null) = false) as held,
    (select j.id from justpg._jobs j
     where j.group_key <> '' and j.queue = queue and j.group_key = group_key and j.state = 'ready'
     order by j.token is null, j.id
     limit 1) as id
  into next;
  if next.held then
    return null;
  end if;

  -- A job whose key runs outside the group keeps its place, as a locked one does.
  places := array(
    select j.ctid from justpg._jobs j
    where j.id = next.id and j.state = 'ready' and (j.unique_key is null or not justpg._job_key_runs(queue, j.unique_key))
    for update skip locked);
  return justpg._job_claim_keys(places);
end $$;
