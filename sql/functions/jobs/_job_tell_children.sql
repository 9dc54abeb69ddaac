-- For those of these jobs that have finished: signals their watchers, records the outcome on their
-- dependencies, and returns the children that it is news to.
create or replace function justpg._job_tell_children(ids bigint[])
returns bigint[] language plpgsql as $$
declare
  parent record;
  children bigint[] := '{}';
  child bigint;
  watched text[];
begin
  for parent in
    select u.id, (select f.state from justpg._finished_jobs f where f.id = u.id) as outcome
    from unnest(ids) u (id)
    where (select true from justpg._jobs j where j.id = u.id) is null
    order by u.id
  loop
    -- A parent that left the history before its child committed cannot be shown to have succeeded.
    for child in
      update justpg._job_dependencies d set outcome = coalesce(parent.outcome, 'cancelled')
      where d.parent_id = parent.id and coalesce(d.outcome <> parent.outcome, d.outcome is null)
      returning d.job_id
    loop
      children := array_append(children, child);
    end loop;

    delete from justpg._job_watches w where w.job_id = parent.id;
    if found then
      watched := array_append(watched, parent.id::text);
    end if;
  end loop;

  perform justpg._signal('justpg:job_finished', watched);
  return children;
end $$;
