begin;
select no_plan();

-- Runs the statement, and returns the change records that it sent.
create function sent(statement text) returns jsonb language plpgsql as $$
declare
  position bigint := justpg.stream_position('changes');
begin
  execute statement;
  return (select coalesce(jsonb_agg(payload order by seq), '[]') from justpg.stream_read('changes', position, 10000));
end $$;

create table posts (id bigint primary key, title text, secret text);
select justpg.attach_stream('posts', 'changes');
select is(sent($$insert into posts values (1, 'a', 's')$$), '[{"op":"INSERT","table":"public.posts","key":{"id":1}}]',
  'only the key by default');

select justpg.attach_stream('posts', 'changes', array[' Title', 'title']);
select results_eq('select kind, target, columns from justpg.attachments', $$values ('stream', 'changes', array['title'])$$,
  'attaching again replaces the columns');
select is(sent($$update posts set title = E'b"\n'$$),
  '[{"op":"UPDATE","table":"public.posts","key":{"id":1},"row":{"title":"b\"\n"}}]', 'UPDATE');
select is(sent($$update posts set id = 2, title = null$$),
  '[{"op":"UPDATE","table":"public.posts","key":{"id":2},"old_key":{"id":1},"row":{"title":null}}]', 'UPDATE of the key');
select is(sent($$delete from posts$$), '[{"op":"DELETE","table":"public.posts","key":{"id":2},"row":{"title":null}}]', 'DELETE');
select is(sent($$delete from posts$$), '[]', 'no rows, no records');
select is(sent($$insert into posts select n, n from generate_series(1, 2001) n$$) -> 2000 -> 'key', '{"id":2001}', 'many rows, in order');
select is((select count(*) from jsonb_array_elements(sent($$update posts set id = -id$$)) r
  where (r #>> '{key,id}')::integer = -(r #>> '{old_key,id}')::integer), 2001::bigint, 'many rows keep their old keys');
select is(jsonb_array_length(sent($$delete from posts where id < -1$$)), 2000, 'many deleted rows');
select is(sent($$truncate posts$$), '[{"op":"TRUNCATE","table":"public.posts"}]', 'TRUNCATE');
alter table posts rename to "My posts";
select is(sent($$insert into "My posts" values (1)$$) -> 0 ->> 'table', 'public."My posts"', 'a renamed table');
set local session_replication_role = replica;
select is(sent($$insert into "My posts" values (2); truncate "My posts"$$), '[]', 'replicated rows send nothing');
reset session_replication_role;
alter table "My posts" drop title;
select throws_like($$insert into "My posts" values (3)$$, '%"title"%call justpg.attach_stream again%');

select justpg.attach_notify('"My posts"', 'one'), justpg.attach_notify('"My posts"', 'two');
select is(justpg.detach('"My posts"', 'notify', 'one'), 1::bigint, 'detach one target');
select set_eq('select target from justpg.attachments', array['changes', 'two'], 'the others stay');
select is(justpg.detach('"My posts"'), 2::bigint, 'detach the rest');

create table logs (line text);
select justpg.attach_stream('logs', 'changes');
select is(sent($$insert into logs values ('a'), ('a')$$),
  '[{"op":"INSERT","table":"public.logs","key":null},{"op":"INSERT","table":"public.logs","key":null}]', 'no primary key');

create table events (id integer, day integer, primary key (day, id)) partition by list (day);
create table events_1 partition of events default;
select justpg.attach_stream('events', 'changes');
select is(sent($$insert into events_1 values (5, 1); update events set id = 6; truncate events_1$$), '[
  {"op":"INSERT","table":"public.events","key":{"day":1,"id":5}},
  {"op":"UPDATE","table":"public.events","key":{"day":1,"id":6},"old_key":{"day":1,"id":5}},
  {"op":"TRUNCATE","table":"public.events","partition":"public.events_1"}]', 'a partition speaks for its table');

create type mood as enum ('fine');
create type pair as (a integer, b text);
create domain amount as numeric;
create table typed (a amount, m mood, ms mood[], p pair, j jsonb, ns integer[], n mood, t timestamptz);
select justpg.attach_stream('typed', 'changes', '{a, m, ms, p, j, ns, n, t}');
select is(sent($$insert into typed values (1.50, 'fine', '{fine}', (1, 'x'), '{"k":[1]}', '{1,2}', null, '2024-03-01 00:00Z')$$) -> 0 -> 'row',
  '{"a":1.50,"m":"fine","ms":["fine"],"p":"(1,x)","j":{"k":[1]},"ns":[1,2],"n":null,"t":"2024-03-01T00:00:00+00:00"}', 'types');

create table orders (id integer primary key, total integer);
select justpg.attach_enqueue('orders', 'invoice', '{total}');
insert into orders values (1, 10);
insert into orders select n, 0 from generate_series(2, 1500) n;
truncate orders;
select is((select payload from justpg.job_lease('invoice')),
  '{"op":"INSERT","table":"public.orders","key":{"id":1},"row":{"total":10}}', 'a job holds the same record');
select is((select count(*) from justpg.jobs where queue = 'invoice'), 1501::bigint, 'a job for each row, and one for TRUNCATE');

select throws_ok('select justpg.' || call, code, null, call) from (values
  ($$attach_notify('logs', null)$$, '22004'), ($$attach_notify('logs', '')$$, '22023'),
  ($$attach_notify('logs', 'justpg:feed')$$, '22023'), ($$attach_notify('logs', 'c', '{nope}')$$, '22023'),
  ($$attach_notify('logs', 'c', '{null}')$$, '22004'), ($$attach_stream('logs', repeat('s', 256))$$, '54000'),
  ($$attach_enqueue('logs', '')$$, '22023')
) bad (call, code);

select * from finish();
rollback;
