begin;
select no_plan();

create function counts(name text) returns bigint[] language sql as $$
  select array[ready, running, scheduled, waiting, dead] from justpg.queue_stats() where queue = name
$$;
create function wait_of(name text) returns interval language sql as $$
  select oldest_wait from justpg.queue_stats() where queue = name
$$;
create function finding(name text) returns text language sql as $$
  select string_agg(concat_ws(' ', status, detail, advice), ' | ') from justpg.health() where check_name = name
$$;

select is_empty('select from justpg.queue_stats()', 'there is no queue at first');
select justpg.job_enqueue('mail', '{}', max_attempts => 1) from generate_series(1, 15);
select justpg.job_complete(id, token) from justpg.job_lease('mail', 6);
select justpg.job_fail(id, token, 'no') from justpg.job_lease('mail', 3);
select count(*) from justpg.job_lease('mail', 2, '1 hour');
select justpg.job_enqueue('mail', '{}', run_at => now() + '1 hour'), justpg.job_enqueue('later', '{}', depends_on => '{15}');
select is(counts('mail'), '{4,2,1,0,3}', 'jobs are counted by state');
select is(counts('later'), '{0,0,0,1,0}', 'and by queue');
select is(wait_of('later'), '0', 'a job that cannot run yet is not waiting for a worker');
select results_eq($$select metric, value from justpg.stats where name = 'mail' and metric ~ 'second$|^dead$' order by 1$$,
  $$values ('completed_per_second', 0.1::float8), ('dead', 3), ('dead_per_second', 0.05)$$, 'stats has rates over the last minute');
select is_empty('select from justpg.stats group by kind, name, metric having count(*) > 1 or count(value) = 0', 'each figure is there once');

select matches(finding('dead_letters'), '^warn The queue "mail" has 3 dead letters.*queue_redrive\(''mail''\)', 'dead letters are a finding');
select justpg.queue_redrive('mail');
select matches(finding('dead_letters'), '^ok', 'until they are redriven');

select justpg.job_enqueue('backdated', '{}', run_at => '2001-01-01');
select cmp_ok(wait_of('backdated'), '<', '1 minute', 'a wait starts no earlier than the enqueue');
select matches(finding('job_waits'), '^ok', 'short waits are no finding');

select justpg.job_enqueue('starved', '{}', priority => n % 3, group_key => 'g' || n % 2) from generate_series(1, 12) n;
update justpg._jobs set run_at = run_at - interval '1 hour', created_at = created_at - interval '1 hour'
where id = (select max(id) from justpg._jobs where queue = 'starved' and group_key = 'g1' and rank = 0);
select cmp_ok(wait_of('starved'), '>=', '1 hour', 'the oldest job is found in any group and priority');
select matches(finding('job_waits'), '^warn The queue "starved" has 12 ready and 0 running, and its oldest job has waited 60 min.*Start a worker',
  'a long wait is a finding');
select justpg.job_complete(id, token) from justpg.job_lease('starved');
select matches(finding('job_waits'), 'Add workers', 'whose advice knows that there are workers');
select justpg.queue_pause('starved');
select matches(finding('job_waits'), 'queue_resume\(''starved''\)', 'or that the queue is paused');

select justpg.job_enqueue('abandoned', '{}'), justpg.job_enqueue('extended', '{}'), justpg.job_enqueue('due', '{}', clock_timestamp() + '20 ms');
select count(*) from justpg.job_lease('abandoned', 1, '10 ms');
select justpg.job_extend(id, token, '1 hour') from justpg.job_lease('extended', 1, '10 ms');
select pg_sleep(0.1);
select cmp_ok(wait_of('abandoned'), '>', '50 ms', 'a job waits from when its lease ran out');
select is(wait_of('extended'), '0', 'but not while the lease is extended');
select cmp_ok(wait_of('due'), '>', '50 ms', 'a scheduled job waits from its time');
select is(counts('due'), '{1,0,0,0,0}', 'and counts as ready');

select is(array(select justpg._duration_text(d) from unnest('{-1 s,1.26 s,90 s,5 min,3 h,3 days}'::interval[]) d),
  '{0.0 s,1.3 s,90 s,5 min,3 h,3 days}', 'durations are written for people');

select finish();
rollback;
