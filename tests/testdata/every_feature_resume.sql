-- Checks what every_feature.sql left, and finishes its work. The cache and rate limits may have been emptied.
create function public.kept(wanted text) returns text language sql as $$ select value from public.kept where name = wanted $$;

do $$
begin
  assert justpg.cache_get('post:1') is null and justpg.cache_get('tagged') is null and justpg.cache_get('gone:1') is null, 'a hidden entry came back';
  assert coalesce(justpg.cache_get_bytes('bytes') = decode('005cff', 'hex'), true), 'cached bytes';
  assert not exists (select from justpg.attachments where problem is not null), 'attachments';
end $$;
select justpg.cache_set('at:2030-02-01 00:00:00+00', 'old');
insert into public.posts (id) values (2);
do $$
begin
  assert justpg.cache_get('post:2') is null and justpg.cache_get('at:2030-02-01 00:00:00+00') is null, 'invalidation';
  assert (select count(*) = 2 from justpg.job_lease('index', 9)), 'jobs from the trigger';
  assert (select array_agg(payload -> 'row' ->> 'title') = array[E'it''s \\ "NULL"', null] from justpg.stream_read('changes')), 'changes';
  assert justpg.cache_fill('fresh', justpg.cache_claim('fresh'), 'v'), 'fill';
  assert justpg.cache_get('fresh') = 'v', 'filled value';

  assert justpg.key_get(E'a\\b') = 'v' and justpg.hash_get('hash', 'f') = 'NULL' and justpg.set_contains('set', 'm'), 'keys';
  assert justpg.list_push('list', 'c') = 3 and justpg.list_pop('list') = 'a' and justpg.list_push('deleted', 'y') = 1, 'lists';
  assert justpg.sorted_set_score('board', 'a') = 0.1::float8 + 0.2::float8 and justpg.sorted_set_rank('board', 'b') = 1, 'sorted set';

  perform justpg.stream_append('log', '6');
end $$;
do $$
declare
  job bigint := public.kept('job');
begin
  assert (select jsonb_agg(payload) = '[3, 4, 5, 6]' from justpg.stream_read('log', public.kept('seq')::bigint)), 'stream';
  assert justpg.stream_ack('log', 'group', public.kept('seq')::bigint), 'stream lease';
  assert (select jsonb_agg(payload) = '[3, 4, 5, 6]' from justpg.stream_lease('log', 'group', 9)), 'consumer group';

  assert (select result = '"result"' from justpg.jobs where queue = 'completed'), 'history';
  assert (select last_error = E'a \\ failure' and justpg.job_redrive(id) from justpg.jobs_dead_letter), 'dead letter';
  assert (select progress = '50' from justpg.job_get(job)), 'progress';
  assert not exists (select from unnest(array['child', 'running', 'paused', 'later', 'batch']) q, justpg.job_lease(q)), 'started early';
  assert justpg.job_complete(job, public.kept('token')::bigint), 'job lease';
  assert (select justpg.job_complete(id, token) from justpg.job_lease('member')), 'member';
  assert (select jsonb_agg(payload order by payload) = '[1, 3]' from justpg.job_lease('limited', 9)), 'groups';
  assert (select justpg.job_enqueue('new', '0') > max(id) from justpg.jobs), 'job ids';
  assert (select to_char(next_run_at at time zone 'UTC', 'MM-DD HH24:MI') = '02-01 06:30' from justpg.job_schedules where name = 'yearly'), 'schedule';
  perform justpg.queue_resume('paused');

  assert (select every(h.allowed) from unnest(array['fixed', 'sliding', 'bucket']) a, justpg.rl_hit('limit', 2, '100 years', 1, a) h), 'rate limits';
  assert justpg.session_touch(public.kept('session')) = '{"cart": [7]}' and justpg.session_get(public.kept('ended')) is null, 'sessions';
  assert (select count(*) = 1 from justpg.session_find('{"cart": [7]}')) and justpg.session_delete_user('ada') = 1, 'session search';
  assert justpg.lock_acquire('lock', '1 hour') is null and justpg.lock_release('lock', public.kept('lock')::bigint), 'lock';
  assert justpg.lock_acquire('lock', '1 hour') > public.kept('lock')::bigint, 'fencing token';
end $$;
-- Under an older snapshot, a parent's end reaches its children a second later.
select pg_sleep(1.1) where current_setting('transaction_isolation') <> 'read committed';
call justpg.maintain();
call justpg.relay();
do $$
begin
  assert (select jsonb_agg(payload order by q) = '["batch", "child", "dead", "paused", "successor"]'
          from unnest(array['batch', 'child', 'dead', 'paused', 'running']) q, justpg.job_lease(q)), 'jobs that waited';
  assert justpg.cache_get('post:1') is null and justpg.cache_get('post:2') is null and justpg.cache_get('gone:1') is null, 'upkeep revived an entry';
  assert not exists (select from justpg.health() where status = 'fail'), (select string_agg(detail, ' ') from justpg.health() where status = 'fail');
  assert exists (select from justpg.stats) and exists (select from justpg.queue_stats()), 'stats';
  assert justpg.detach('public.posts') > 0, 'detach';
end $$;
