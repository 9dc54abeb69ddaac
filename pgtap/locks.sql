select no_plan();

select justpg.lock_acquire('report', '1 minute') as first \gset
select ok(:first > 0, 'a free lock gives a token');
select is(justpg.lock_acquire('report', '1 minute'), null, 'a held lock gives NULL, even to its holder');
select ok(justpg.lock_acquire('Report', '1 minute') > :first, 'names are case-sensitive');
select ok(not justpg.lock_extend('report', :first + 100, '1 minute'), 'a wrong token cannot extend');
select ok(not justpg.lock_release('report', :first + 100), 'nor release');
select ok(justpg.lock_release('report', :first), 'the holder can release');
select ok(not justpg.lock_release('report', :first), 'once');

select justpg.lock_acquire('report', '30 milliseconds') as second, justpg.lock_acquire('abandoned', '30 milliseconds'),
  justpg.lock_acquire('late', '30 milliseconds') as late \gset
select ok(:second > :first, 'tokens rise across a release');
select ok(justpg.lock_extend('kept', justpg.lock_acquire('kept', '500 milliseconds'), '1 minute'), 'extend');
select pg_sleep(0.51) \gset
select ok(not justpg.lock_extend('report', :second, '1 minute'), 'an expired lease cannot be extended');
select ok(not justpg.lock_release('late', :late), 'releasing an expired lease says so');
select ok(justpg.lock_acquire('report', '1 minute') > :second, 'an expired lock passes on with a higher token');
select ok(not justpg.lock_release('report', :second), 'which the old holder cannot release');

select is(justpg._upkeep_locks(1000), 3, 'upkeep looks at the rows that are due');
select is(justpg._upkeep_locks(1000), 0, 'once');
select bag_eq('select name from justpg._locks', $$values ('report'), ('Report'), ('kept')$$, 'and removes only expired leases');
select is(justpg.lock_acquire('kept', '1 minute'), null, 'an extended lock is still held');

select throws_ok('select justpg.' || call, code, null, call)
from (values
  ($$lock_acquire(null, '1 s')$$, '22004'), ($$lock_acquire('l', null)$$, '22004'), ($$lock_acquire('l', '0 s')$$, '22023'),
  ($$lock_acquire(repeat('l', 2049), '1 s')$$, '54000'), ($$lock_extend('l', null, '1 s')$$, '22004'),
  ($$lock_extend('l', 1, '-1 s')$$, '22023'), ($$lock_release('l', null)$$, '22004')
) bad (call, code);

select * from finish();
