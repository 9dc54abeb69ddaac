-- Brings these jobs up to date: tells the children of those that finished, and releases or cancels those
-- that wait for parents. It never waits for a lock; what it cannot settle is left for a later review.
create or replace function justpg._job_review(ids bigint[])
returns void language plpgsql as $$
declare
  locked bigint[];
  decided bigint[];
  verdicts record;
  children bigint[];
begin
  for generation in 1..1000 loop
    -- Holding a live job's lock proves that whoever finishes it will see its committed children.
    -- This strength of lock still lets others add to a batch.
    locked := array(select j.id from justpg._jobs j where j.id = any(ids) for no key update skip locked);
    ids := array(select unnest(ids) except select unnest(locked));
    perform justpg._job_review_later(array(select j.id from justpg._jobs j where j.id = any(ids)), '20 milliseconds');
    children := justpg._job_tell_children(ids);

    select array_agg(w.id) filter (where w.verdict is not null), array_agg(w.id) filter (where w.verdict is null)
    into decided, ids
    from (select j.id, justpg._job_verdict(j.id, j.needs_success) as verdict from justpg._jobs j
          where j.id = any(locked) and coalesce(j.due_at = 'infinity', false) offset 0) w;
    -- An older snapshot may not show the last parent's end, so it cannot have the last word.
    perform justpg._job_review_later(ids, '1 second') where not justpg._sees_commits();

    -- Asked again under the full lock, as a batch may have grown meanwhile.
    locked := array(select j.id from justpg._jobs j where j.id = any(decided) for update skip locked);
    perform justpg._job_review_later(array(select unnest(decided) except select unnest(locked)), '20 milliseconds');
    select array_agg(w.id) filter (where w.verdict = '') as free, array_agg(w.id) filter (where w.verdict <> '') as doomed,
      array_agg(w.verdict) filter (where w.verdict <> '') as errors
    into verdicts
    from (select j.id, justpg._job_verdict(j.id, j.needs_success) as verdict from justpg._jobs j
          where j.id = any(locked) offset 0) w;

    if verdicts.free is not null then
      perform justpg._job_wake(verdicts.free);
    end if;
    if verdicts.doomed is not null then
      perform justpg._job_archive(verdicts.doomed, null, 'cancelled', null, verdicts.errors);
      children := children || justpg._job_tell_children(verdicts.doomed);
      perform justpg._job_review_later(verdicts.doomed, '0') where not justpg._sees_commits();
    end if;

    ids := children;
    exit when ids = '{}';
  end loop;
  perform justpg._job_review_later(ids, '0') where ids <> '{}';
end $$;
