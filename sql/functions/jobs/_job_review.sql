-- Brings these jobs up to date: tells the children of those that finished, and releases or cancels those
-- that wait for parents. It never waits for a lock; what it cannot settle is left for a later review.
create or replace function justpg._job_review(ids bigint[])
returns void language plpgsql as $$
declare
  locked bigint[];
  verdicts record;
  children bigint[];
begin
  for generation in 1..1000 loop
    -- Holding a live job's lock proves that whoever finishes it will see its committed children.
    locked := array(select j.id from justpg._jobs j where j.id = any(ids) for update skip locked);
    ids := array(select unnest(ids) except select unnest(locked));
    perform justpg._job_review_later(array(select j.id from justpg._jobs j where j.id = any(ids)), '20 milliseconds');
    children := justpg._job_tell_children(ids);

    select array_agg(w.id) filter (where w.failed is not null) as doomed,
      array_agg('parent job ' || w.failed) filter (where w.failed is not null) as errors,
      array_agg(w.id) filter (where w.failed is null and not w.waits) as free,
      array_agg(w.id) filter (where w.failed is null and w.waits) as waiting
    into verdicts
    from (
      select j.id,
        (select d.parent_id || case d.outcome when 'dead' then ' is dead' else ' was cancelled' end
         from justpg._job_dependencies d
         where j.needs_success and d.job_id = j.id and d.outcome > 'completed' limit 1) as failed,
        coalesce((select true from justpg._job_dependencies d where d.job_id = j.id and d.outcome is null limit 1),
                 (select b.open from justpg._job_batches b where b.job_id = j.id), false) as waits
      from justpg._jobs j
      where j.id = any(locked) and coalesce(j.due_at = 'infinity', false)
      offset 0
    ) w;

    if verdicts.free is not null then
      perform justpg._job_wake(verdicts.free);
    end if;
    if verdicts.doomed is not null then
      perform justpg._job_archive(verdicts.doomed, null, 'cancelled', null, verdicts.errors);
      children := children || justpg._job_tell_children(verdicts.doomed);
      perform justpg._job_review_later(verdicts.doomed, '0') where not justpg._sees_commits();
    end if;
    -- An older snapshot may not show the last parent's end, so it cannot have the last word.
    perform justpg._job_review_later(verdicts.waiting, '1 second') where not justpg._sees_commits();

    ids := children;
    exit when ids = '{}';
  end loop;
  perform justpg._job_review_later(ids, '0') where ids <> '{}';
end $$;

-- Whether each statement sees all that committed before it.
create or replace function justpg._sees_commits()
returns boolean language sql stable as $$
  select current_setting('transaction_isolation') in ('read committed', 'read uncommitted')
$$;
