-- Puts every feature in use and leaves work half done, for every_feature_resume.sql to pick up.
-- It needs only grant_access and the right to create tables in public. It means the same under any settings.
create table public.posts (id bigint primary key, title text, at timestamptz default '2030-02-01 00:00+00');
create table public.kept (name text primary key, value text);
select justpg.attach_invalidate('public.posts', keys => array['post:{id}', 'at:{at}'], tags => array['posts']),
       justpg.attach_notify('public.posts', 'posts'), justpg.attach_enqueue('public.posts', 'index'),
       justpg.attach_stream('public.posts', 'changes', array['title']);

-- The cache, with entries that are hidden but not yet removed.
select justpg.cache_watch('near:'), justpg.cache_set('post:1', 'old'), justpg.cache_set('tagged', 'old', tags => array['posts']);
insert into public.posts (id, title) values (1, E'it''s \\ "NULL"');
select justpg.cache_set('post:2', 'old'), justpg.cache_set('near:a', 'NULL', null), justpg.cache_incr('visits', 2),
       justpg.cache_set_bytes('bytes', decode('005cff', 'hex')), justpg.cache_set('gone:1', 'old'), justpg.cache_claim('loading'),
       justpg.cache_fill('filled', justpg.cache_claim('filled'), 'loaded');
select justpg.cache_delete_prefix('gone:'), justpg.publish('news', 'hello'), justpg.publish_bytes('news', decode('00', 'hex'));

-- Durable keys and collections.
select justpg.key_set(E'a\\b', 'v'), justpg.key_set('brief', 'v', '1 day'), justpg.hash_set('hash', 'f', 'NULL'),
       justpg.list_push_many('list', array['a', 'b']), justpg.set_add('set', 'm'),
       justpg.sorted_set_add_many('board', array['a', 'b'], array[0.1::float8 + 0.2::float8, 1e300]), justpg.list_push('deleted', 'x');
select justpg.key_delete('deleted');

-- Streams: trimmed, read, leased, and appended to since.
select justpg.stream_append('log', to_jsonb(n)) from generate_series(1, 4) n;
select justpg.stream_trim('log', max_length => 3), justpg.stream_configure('log', max_age => '100 years');
insert into public.kept select 'seq', seq from justpg.stream_lease('log', 'group', lease => '100 years');
select justpg.stream_append('log', '5');

-- Jobs in every state.
select justpg.queue_configure('limited', concurrency => 2, group_concurrency => 1, rate => 1000), justpg.queue_pause('paused');
select justpg.job_enqueue(queue, to_jsonb(queue), max_attempts => 1, unique_key => 'key')
from unnest(array['completed', 'dead', 'running', 'paused']) queue;
select justpg.job_complete(id, token, '"result"') from justpg.job_lease('completed');
select justpg.job_fail(id, token, E'a \\ failure') from justpg.job_lease('dead');
insert into public.kept select unnest(array['job', 'token']), unnest(array[id, token]) from justpg.job_lease('running', 1, '100 years');
select justpg.job_progress(j.value::bigint, t.value::bigint, '50'), justpg.job_extend(j.value::bigint, t.value::bigint, '101 years'),
       justpg.job_enqueue('child', '"child"', depends_on => array[j.value::bigint]),
       justpg.job_enqueue('running', '"successor"', unique_key => 'key')
from public.kept j, public.kept t where j.name = 'job' and t.name = 'token';
select justpg.job_cancel(justpg.job_enqueue('cancelled', '0')), justpg.job_enqueue('later', '0', now() + '100 years');
select justpg.job_enqueue('limited', to_jsonb(n), group_key => 'group ' || n / 3) from generate_series(1, 3) n;
select justpg.job_enqueue('member', '0', batch => id), justpg.job_batch_close(id) from justpg.job_batch_open('batch', '"batch"') id;
select justpg.job_schedule('yearly', '30 7 1 feb *', 'cron', time_zone => 'Europe/Paris');

select justpg.rl_hit('limit', 2, '100 years', algorithm => a) from unnest(array['fixed', 'sliding', 'bucket']) a;
insert into public.kept values ('session', justpg.session_create('{"cart": [7]}', '100 years', 'ada', '100 years')),
                               ('ended', justpg.session_create('{}')), ('lock', justpg.lock_acquire('lock', '100 years'));
select justpg.session_delete(value) from public.kept where name = 'ended';
