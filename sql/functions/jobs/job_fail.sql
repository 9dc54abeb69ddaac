-- Doubles with each attempt up to the cap, less up to a quarter at random so that failures spread out.
create or replace function justpg._job_backoff(attempt integer, backoff interval, max_backoff interval)
returns interval language sql as $$
  select make_interval(secs => (1 - random() / 4) * least(
    date_part('epoch', coalesce(backoff, '1 second')) * 2 ^ least(attempt - 1, 100),
    date_part('epoch', coalesce(max_backoff, greatest(backoff, '1 hour')))))
$$;

create or replace function justpg._job_fail(
  ids bigint[], tokens bigint[], errors text[], retries boolean[], delays interval[], keep_place boolean
) returns bigint[] language plpgsql as $$
#variable_conflict use_variable
declare
  failed record;
  changed bigint[] := '{}';
begin
  for failed in
    select f.dies, array_agg(f.id) as ids, array_agg(f.token) as tokens, array_agg(f.error) as errors,
      array_agg(f.delay) as delays
    from (
      select asked.id, asked.token, asked.error,
        asked.retry is false or j.attempt >= j.max_attempts as dies,
        case when asked.delay is not null then justpg._valid_delay('retry_after', asked.delay)
             when not keep_place then justpg._job_backoff(j.attempt, q.backoff, q.max_backoff) end as delay
      from (select * from unnest(ids, tokens, errors, retries, delays) u (id, token, error, retry, delay) order by 1) asked
      cross join lateral (select j.queue, j.attempt, j.max_attempts from justpg._jobs j
                          where j.id = asked.id and j.token = asked.token and j.state = 'running' for update) j
      left join lateral (select * from justpg._queues q where q.queue = j.queue offset 0) q on true
    ) f
    group by f.dies
  loop
    changed := changed || case when failed.dies then justpg._job_finish(failed.ids, failed.tokens, 'dead', null, failed.errors)
                               else justpg._job_requeue(failed.ids, failed.tokens, failed.delays, failed.errors, 0) end;
  end loop;
  return changed;
end $$;

create or replace function justpg.job_fail(
  id bigint, token bigint, error text, retry boolean default true, retry_after interval default null
) returns boolean language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg.job_fail_many(array[id], array[token], array[error], array[retry], array[retry_after]);
end $$;

comment on function justpg.job_fail is
  'Records the error and retries the job after retry_after, or its queue''s backoff. With no attempt left, or retry false, the job becomes a dead letter. False, and no change, once the job has passed from this lease.';

create or replace function justpg.job_fail_many(
  ids bigint[], tokens bigint[], errors text[], retries boolean[] default null, retry_afters interval[] default null
) returns setof boolean language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  size constant integer := justpg._job_count_leases(ids, tokens);
  changed bigint[];
begin
  if array_position(justpg._valid_array('errors', errors, size), null) is not null then
    raise exception 'justpg: error must not be null' using errcode = '22004';
  end if;
  changed := justpg._job_fail(ids, tokens, errors, justpg._job_options('retries', retries, size),
                              justpg._job_options('retry_afters', retry_afters, size), keep_place => false);
  return query select * from justpg._job_answers(ids, tokens, changed);
end $$;

comment on function justpg.job_fail_many is 'job_fail for each entry of the arrays: one answer each, in order.';
