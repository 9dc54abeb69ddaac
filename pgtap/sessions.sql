select no_plan();

create function pg_temp.expiry(token text) returns timestamptz language sql as $$
  select expires_at from justpg._sessions where token_hash = justpg._session_hash(token)
$$;

select justpg.session_create('{"cart": [1], "theme": "dark"}') as token \gset
select matches(:'token'::text, '^[A-Za-z0-9_-]{43}$', 'the token is long and fits a cookie');
select is_empty(format($$select from justpg._sessions s where strpos(s::text, %L) > 0$$, :'token'), 'the token is not stored');
select is(justpg.session_get(:'token'), '{"cart": [1], "theme": "dark"}', 'get');
select is(justpg.session_get('unknown'), null, 'an unknown token is a miss');
select is(justpg.session_touch(repeat('x', 100000)), null, 'and so is a huge one');

select pg_temp.expiry(:'token') as expiry \gset
select is(justpg.session_touch(:'token'), '{"cart": [1], "theme": "dark"}', 'touch returns the data');
select is(pg_temp.expiry(:'token'), :'expiry', 'and skips a write that would barely move the expiry');

select ok(justpg.session_update(:'token', '{"lang": "fr", "note": null}', '{theme}'), 'update');
select is(justpg.session_get(:'token'), '{"cart": [1], "lang": "fr", "note": null}', 'merges and removes fields');
select results_eq(format($$select data ->> 'lang' from justpg.session_touch_many(array[%L, 'gone', %1$L])$$, :'token'),
  $$values ('fr'), (null), ('fr')$$, 'touch_many answers each token in order');
select results_eq(format($$select data ->> 'lang' from justpg.session_get_many(array['gone', %L])$$, :'token'),
  $$values (null), ('fr')$$, 'so does get_many');

-- Expiry
select justpg.session_create('{}', '1 second') as touched, justpg.session_create('{}', '1 second') as batched,
  justpg.session_create('{}', '1 second') as loaded, justpg.session_create('{}', '1 second') as idle,
  justpg.session_create('{}', '1 hour', max_age => '1 second') as capped,
  justpg.session_create('{}', '1 hour', max_age => '1 second') as rotated,
  justpg.session_create('{}', '1 hour', max_age => '1 second') as logged_in,
  justpg.session_save('a-framework-token-that-expires', '{}', clock_timestamp() + '1 second') as saved \gset
select pg_sleep(0.55) \gset
select justpg.session_touch(:'touched'), (select count(*) from justpg.session_touch_many(array[:'batched'])),
  justpg.session_get(:'idle'), justpg.session_update(:'capped', '{"a": 1}'),
  justpg.session_rotate(:'rotated') as rotated, justpg.session_rotate(:'logged_in', 'zoe') as logged_in,
  (select expires_at from justpg.session_load(:'loaded')) \gset
select is(pg_temp.expiry(:'loaded'), :'expires_at', 'load reports the expiry that it set');
select pg_sleep(0.5) \gset
select is(justpg.session_get(:'touched'), '{}', 'touch slides the idle expiry');
select is(justpg.session_get(:'batched'), '{}', 'so does touch_many');
select is(justpg.session_get(:'loaded'), '{}', 'so does load');
select is(justpg.session_touch(:'idle'), null, 'get does not');
select is(justpg.session_get(:'capped'), null, 'use does not pass max_age');
select is(justpg.session_get(:'rotated'), null, 'nor does rotation');
select is(justpg.session_get(:'logged_in'), '{}', 'but a login starts max_age again');
select ok(not justpg.session_update(:'idle', '{"a": 1}'), 'update does not revive an expired session');
select is(justpg.session_rotate(:'idle'), null, 'nor does rotate');

select ok(justpg._upkeep_sessions(1000) > 0, 'upkeep has work');
select is(pg_temp.expiry(:'idle'), null, 'it removes expired sessions');
select is(justpg.session_get(:'touched'), '{}', 'and keeps those that were touched');
select ok(not justpg.session_save('a-framework-token-that-expires', '{}', now() + '1 hour'), 'a late save finds its marker');
select ok(not justpg.session_delete(:'capped'), 'deleting an expired session is false');

select justpg.session_create('{}') as due \gset
update justpg._sessions set slide_at = now() where token_hash = justpg._session_hash(:'due');
select results_eq(format($$select data is not null, due from justpg.session_peek_many(array[%L, 'gone', %L])$$, :'due', :'token'),
  $$values (true, true), (false, false), (true, false)$$, 'peek says which touches would write');
select ok((select due from justpg.session_peek_many(array[:'due'])), 'and writes nothing');

-- Rotation
select id from justpg.session_load(:'token') \gset
select justpg.session_rotate(:'token', 'ann') as ann \gset
select is(justpg.session_get(:'token'), null, 'rotation ends the old token');
select results_eq(format($$select id, user_id, data ->> 'lang' from justpg.session_load(%L)$$, :'ann'),
  format($$values (%L::uuid, 'ann', 'fr')$$, :'id'), 'and keeps the id and the data');
select justpg.session_rotate(:'ann') as ann \gset
select is((select user_id from justpg.session_load(:'ann')), 'ann', 'and the user');
select justpg.session_rotate(:'ann', 'bob') as bob \gset
select is(justpg.session_get(:'bob'), '{}', 'one user''s data is not handed to another');

-- A user's sessions
select justpg.session_create('{"n": 1, "org": {"id": 7}}', user_id => 'cy') as first \gset
select justpg.session_create('{"n": 2, "org": {"id": 7}}', user_id => 'cy') as second \gset
select justpg.session_create('{"n": 3}', user_id => 'cy') as third \gset
select results_eq($$select data ->> 'n' from justpg.session_list('cy')$$, $$values ('3'), ('2'), ('1')$$, 'list, newest first');
select bag_eq($$select data ->> 'n' from justpg.session_find('{"org": {"id": 7}}')$$, $$values ('1'), ('2')$$, 'find');
select is((select count(*) from justpg.session_find('{"org": {"id": 7}}', 1)), 1::bigint, 'find with a count');
select id from justpg.session_load(:'first') \gset
select ok(not justpg.session_revoke('bob', :'id'), 'a user cannot revoke another''s session');
select ok(justpg.session_revoke('cy', :'id'), 'but can revoke their own');
select id from justpg.session_load(:'third') \gset
select is(justpg.session_delete_user('cy', keep => :'id'), 1::bigint, 'delete_user can keep one');
select is(justpg.session_delete_user('cy'), 1::bigint, 'or none');
select is_empty($$select from justpg.session_find('{"org": {"id": 7}}')$$, 'ended sessions are not found');
select ok(justpg.session_delete(:'bob'), 'delete');
select ok(not justpg.session_delete(:'bob'), 'only once');
select ok(not justpg.session_update(:'bob', '{"a": 1}'), 'update does not revive a deleted session');

-- Whole-value saves
select ok(justpg.session_save('a-framework-token', '{"a": 1}', now() + '1 hour'), 'save creates');
select ok(justpg.session_save('a-framework-token', '{"b": 2}', '2999-01-01', 'di'), 'save replaces');
select results_eq($$select data, expires_at from justpg.session_load('a-framework-token')$$,
  $$values ('{"b": 2}'::jsonb, '2999-01-01'::timestamptz)$$, 'the data and the expiry');
select is(justpg.session_delete_user('di'), 1::bigint, 'a saved session belongs to its user');
select justpg._upkeep_sessions(1000) \gset
select ok(not justpg.session_save('a-framework-token', '{}', now() + '1 hour'), 'save does not revive it');
update justpg._sessions set sweep_at = now() where data is null;
select justpg._upkeep_sessions(1000) \gset
select is_empty('select from justpg._sessions where data is null', 'markers go when their time is up');

-- Bad input
select throws_ok('select * from justpg.' || call, code, null, call)
from (values
  ($$session_create(null)$$, '22004'), ($$session_create('[]')$$, '22023'), ($$session_create('{}', null)$$, '22004'),
  ($$session_create('{}', '0 s')$$, '22023'), ($$session_create('{}', max_age => '-1 s')$$, '22023'),
  ($$session_create('{}', user_id => repeat('u', 2049))$$, '54000'),
  ($$session_get(null)$$, '22004'), ($$session_touch(null)$$, '22004'), ($$session_touch_many('{a,null}')$$, '22004'),
  ($$session_update('t', '1')$$, '22023'), ($$session_update('t', '{}', '{null}')$$, '22004'),
  ($$session_rotate(null)$$, '22004'), ($$session_delete(null)$$, '22004'), ($$session_delete_user(null)$$, '22004'),
  ($$session_revoke('u', null)$$, '22004'), ($$session_list(null)$$, '22004'), ($$session_find('"x"')$$, '22023'),
  ($$session_find('{}', 0)$$, '22023'), ($$session_save('short', '{}', now())$$, '22023'),
  ($$session_save('a-framework-token', '{}', 'infinity')$$, '22023')
) bad (call, code);

create temp table accounts as select 'posix'::text collate "POSIX" as name;
select isnt((select justpg.session_rotate(justpg.session_create('{}'), name) from accounts), null,
  'a user''s ID may come from a column with its own collation');
select justpg.session_save('the-token-before-renewal', '{}', now() + '1 hour', name) from accounts;
select is((select count(*) from accounts, justpg.session_list(name)), 2::bigint, 'for a list');
select id as renewed_id from justpg.session_load('the-token-before-renewal') \gset
select justpg.session_delete('the-token-before-renewal');
select ok((select justpg.session_save('the-token-after-renewal', '{}', now() + '1 hour', name, :'renewed_id') from accounts), 'for a renewal');
select ok((select justpg.session_revoke(name, :'renewed_id') from accounts), 'for a revocation');
select is((select justpg.session_delete_user(name) from accounts), 1::bigint, 'and for a logout everywhere');

select * from finish();
