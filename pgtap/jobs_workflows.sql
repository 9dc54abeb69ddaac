begin;
select no_plan();
\ir jobs/helpers.psql

-- Fan-out and fan-in, across queues
select justpg.job_enqueue('a', '1');
select justpg.job_enqueue_many('b', '{2,3}', depends_on => array[id(1)]);
select justpg.job_enqueue('c', '4', depends_on => array[id(2), id(3), id(3)]);
select is(take('b', 5) || take('c', 5), '{}', 'children wait');
select is(state(4), 'waiting', 'as the view shows');
select take('a'), justpg.job_fail(id(1), token(1), 'x', retry_after => '0');
select is(take('b', 5), '{}', 'through a parent''s retry');
select take('a'), done(1);
select is(state(2), 'ready', 'and are ready when it completes');
select is(take('b', 5), '{2,3}', 'fan-out');
select done(2, '"two"');
select is(take('c'), '{}', 'fan-in needs every parent');
select done(3, '"three"');
select justpg.queue_configure('b', retention => '1 microsecond'), justpg._upkeep_job_history(10);
select is(take('c'), '{4}', 'fan-in');
select results_eq($$select parent_state, parent_result from justpg.job_dependencies where job_id = id(4) order by parent_id$$,
  $$values ('completed', '"two"'::jsonb), ('completed', '"three"')$$, 'parents'' results outlast their retention');
select justpg.job_enqueue('c', '5', depends_on => array[id(1)]);
select justpg.job_enqueue('c', '6', now() + '1 hour', depends_on => array[id(1)]);
select is(array[state(5), state(6)], '{ready,scheduled}', 'a parent that has already completed');

-- A parent that fails
select justpg.job_enqueue('p', '10');
select justpg.job_enqueue('k', '11', depends_on => array[id(10), id(6)]);
select justpg.job_enqueue('k', '12', depends_on => array[id(11)]);
select justpg.job_enqueue('k', '13', depends_on => array[id(12)], on_parent_failure => 'RUN');
select take('p'), kill(10);
select is(array[state(11), state(12), state(13)], '{cancelled,cancelled,ready}', 'cancels its descendants, except those that run anyway');
select is((select errors -> 0 ->> 'error' from justpg.job_get(id(11))), format('parent job %s is dead', id(10)), 'and says why');
select justpg.job_enqueue('k', '14', depends_on => array[id(10)]);
select is(state(14), 'cancelled', 'also one that comes later');
select justpg.job_redrive(id(10)), justpg.job_redrive(id(14));
select is(state(14), 'waiting', 'a redriven child waits for its redriven parent');
select take('p'), done(10);
select is(state(14), 'ready', 'and then runs');

do $$ declare link bigint := justpg.job_enqueue('chain', '20'); begin
  for i in 1..1100 loop link := justpg.job_enqueue('chain', '"link"', depends_on => array[link]); end loop;
end $$;
select justpg.job_cancel(id(20)), justpg._upkeep_job_reviews(5000);
select is((select count(*) from justpg.jobs where queue = 'chain' and state = 'cancelled'), 1101::bigint, 'a long chain');

-- Batches
select justpg.job_batch_open('end', '30') as batch \gset
select is(take('end'), '{}', 'an empty batch waits while it is open');
select justpg.job_enqueue_many('m', '{31,32,33}', batch => :batch);
select ok(justpg.job_batch_close(:batch), 'close');
select ok(not justpg.job_batch_close(:batch), 'once');
select take('m', 3), done(31), kill(32);
select justpg.job_enqueue('m', '34', batch => :batch), done(33);
select is(take('end'), '{}', 'a member can add to its batch');
select results_eq('select open, total, pending, completed, dead, cancelled from justpg.job_batches where id = id(30)',
  'values (false, 4::bigint, 1::bigint, 2::bigint, 1::bigint, 0::bigint)', 'counts');
select throws_ok(format($$select justpg.job_enqueue('m', '0', batch => %1$s, depends_on => '{%1$s}')$$, :batch), '22023', null, 'no cycle');
select justpg.job_cancel(id(34));
select is(take('end'), '{30}', 'the batch''s job runs when all have finished');
select throws_ok(format($$select justpg.job_enqueue('m', '0', batch => %s)$$, :batch), '22023', null, 'then it takes no more');

select justpg.job_batch_open('end', '40') as outer \gset
select justpg.job_batch_close(justpg.job_batch_open('end', '41', batch => :outer)), justpg.job_batch_close(:outer);
select is(take('end', 5), '{41}', 'batches nest');
select done(41);
select is(take('end', 5), '{40}', 'inner first');

select * from finish();
rollback;
