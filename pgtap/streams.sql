begin;
select no_plan();

create function numbers(stream text, after bigint default null) returns integer[] language sql as $$
  select array(select payload::integer from justpg.stream_read(stream, after))
$$;
create function leased(consumer_group text, count integer, lease interval default '1 hour') returns text[] language sql as $$
  select array(select payload::text || '#' || attempt from justpg.stream_lease('g', consumer_group, count, lease))
$$;
create function seq_of(stream text, n integer) returns bigint language sql as $$
  select seq from justpg.stream_read(stream, count => 10000) where payload = to_jsonb(n)
$$;
create procedure fill(stream text, low integer, high integer) language sql as $$
  select count(justpg.stream_append(stream, to_jsonb(n))) from generate_series(low, high) n
$$;

select is(numbers('s'), '{}', 'an unknown stream is empty');
select is(justpg.stream_position('s'), 0::bigint, 'and its position is 0');
select is_empty('select from justpg.streams', 'reading creates nothing');
select justpg.stream_append_many('{s,S,s}', '{1,9,2}');
call fill('s', 3, 5);
select results_eq('select stream collate "default", length from justpg.streams order by length', $$values ('S', 1::bigint), ('s', 5)$$,
  'length counts entries that nobody has read');
select is(numbers('s'), '{1,2,3,4,5}', 'entries keep their order');
select is(numbers('s', seq_of('s', 3)), '{4,5}', 'resume from a seq');
select is((select count(*) from justpg.stream_read('s', 0, 2)), 2::bigint, 'count');
select is(justpg.stream_position('s'), seq_of('s', 5), 'position');
select results_eq($$select justpg.stream_ready_many('{s,s,S}', array[seq_of('s', 4), seq_of('s', 5), null], '{null,null,null}')$$,
  array[true, false, true], 'ready');

-- Retention
create table saved as select seq_of('s', 1) as first, seq_of('s', 2) as second;
select is(justpg.stream_trim('s', 3), 2::bigint, 'trim by length');
select is(justpg.stream_start('s'), second, 'the start moves past what was trimmed') from saved;
select is(justpg.stream_start('unknown'), 0::bigint, 'and is 0 until then');
select is(numbers('s'), '{3,4,5}', 'NULL reads from the oldest kept');
select is(numbers('s', second), '{3,4,5}', 'a reader that had read all that was trimmed goes on') from saved;
select throws_ok($$select numbers('s', first) from saved$$, 'JP410', null, 'one that had not is told');
select is(justpg.stream_trim('s', max_age => '1 hour'), 0::bigint, 'young entries stay');
select is(justpg.stream_trim('s', max_age => '1 microsecond'), 3::bigint, 'trim by age');
select is(justpg.stream_trim('unknown', 0), 0::bigint, 'nothing to trim');

select justpg.stream_configure('s', max_length => 2);
select justpg._upkeep_stream_retention(1000);
call fill('s', 6, 9);
select justpg._upkeep_stream_numbering(1000), justpg._upkeep_stream_retention(1000);
select is(numbers('s'), '{8,9}', 'upkeep keeps a length, with no reader');
select justpg.stream_configure('s', max_age => '20 ms');
select justpg._upkeep_stream_retention(1000), pg_sleep(0.03), justpg._upkeep_stream_retention(1000);
select is(numbers('s'), '{}', 'upkeep keeps an age');
select is_empty('select from justpg._stream_states where sweep_at is not null', 'and then has nothing to visit');

-- Consumer groups
call fill('g', 1, 6);
select is(leased('a', 2), '{1#1,2#1}', 'a group starts at the oldest entry');
select is(leased('a', 1, '1 ms'), '{3#1}', 'and shares entries out');
select is(leased('b', 1), '{1#1}', 'another group gets them all');
select pg_sleep(0.002);
select is(leased('a', 2), '{3#2,4#1}', 'an expired lease is delivered again, first');
select results_eq($$select lag, unacknowledged from justpg.stream_groups where consumer_group = 'a'$$,
  'values (2::bigint, 4::bigint)', 'lag');
select ok(justpg.stream_ack('g', 'a', seq_of('g', 1)), 'ack');
select ok(not justpg.stream_ack('g', 'a', seq_of('g', 1)), 'only once');
select ok(not justpg.stream_ack('g', 'a', seq_of('g', 6)), 'and only what was leased');
select is(justpg.stream_extend_many('g', 'a', array[seq_of('g', 1), seq_of('g', 4)], '0'), 1::bigint, 'give an entry back');
select is(leased('a', 1, '1 ms'), '{4#2}', 'it is delivered at once');
select justpg.stream_extend('g', 'a', seq_of('g', 4), '1 hour'), pg_sleep(0.002);
select is(leased('a', 9), '{5#1,6#1}', 'an extended lease holds');
select is(leased('a', 9), '{}', 'nothing is left');
select ok(justpg.stream_group_create('g', 'late', seq_of('g', 5)), 'a group can start later');
select ok(not justpg.stream_group_create('g', 'late'), 'once');
select is((select lag from justpg.stream_groups where consumer_group = 'late'), 1::bigint, 'with the right lag');
select is(leased('late', 9), '{6#1}', 'and the right entries');
select is(justpg.stream_trim('g', 0), 0::bigint, 'a trim keeps what any group has not acknowledged');
select ok(justpg.stream_group_delete('g', 'b'), 'delete the slowest group');
select is(justpg.stream_trim('g', 0), 1::bigint, 'the trim goes up to the next');

select ok(justpg.stream_delete('g'), 'delete a stream');
select ok(not justpg.stream_delete('g'), 'once');
select is_empty($$select from justpg.streams where stream = 'g' union all select from justpg.stream_groups
  union all select from justpg._stream_leases union all select from justpg._stream_entries where stream = 'g'$$, 'it is gone');
select throws_ok($$select numbers('g', 0)$$, 'JP410', null, 'its readers are told');
call fill('g', 7, 7);
select is(leased('a', 9), '{7#1}', 'its name can be used again');
call fill('m', 1, 5);
select results_eq($$select consumer, payload::integer from justpg.stream_lease_many(
    '{m,m,none,m,m,m}', '{a,b,a,a,a,a}', '{2,1,1,1,9,1}', array_fill(interval '1 hour', '{6}')) order by 1, 2$$,
  'values (1, 1), (1, 2), (2, 1), (4, 3), (5, 4), (5, 5)', 'many consumers share a group''s entries, in order');

select throws_ok('select justpg.' || call, code, null, call) from (values
  ($$stream_append(null, '1')$$, '22004'), ($$stream_append('s', null)$$, '22004'), ($$stream_append('', '1')$$, '22023'),
  ($$stream_append(repeat('s', 256), '1')$$, '54000'), ($$stream_append_many('{s}', '{1,2}')$$, '22023'),
  ($$stream_append_many('{s}', '{null}')$$, '22004'), ($$stream_read(null)$$, '22004'), ($$stream_read('s', count => 0)$$, '22023'),
  ($$stream_read('s', -1)$$, '22023'), ($$stream_read('s', 99999999)$$, '22023'), ($$stream_lease('s', null)$$, '22004'),
  ($$stream_lease('s', 'a', 1, '-1 s')$$, '22023'), ($$stream_ack('s', 'a', null)$$, '22004'),
  ($$stream_extend('s', 'a', 1, null)$$, '22004'), ($$stream_trim('s')$$, '22004'), ($$stream_trim('s', -1)$$, '22023'),
  ($$stream_configure('s', max_age => '0')$$, '22023'), ($$stream_group_create('s', 'x', 99999999)$$, '22023'),
  ($$stream_lease_many('{s,s}', '{a,a}', '{2,-1}', '{1h,1h}')$$, '22023'), ($$stream_lease_many('{s,s}', '{a,a}', '{2,null}', '{1h,1h}')$$, '22004'),
  ($$stream_lease_many('{s,s}', '{a,a}', '{100000,1}', '{1h,1h}')$$, '22023'), ($$stream_lease_many('{null}', '{a}', '{1}', '{1h}')$$, '22004')
) bad (call, code);

select * from finish();
rollback;
