begin;
select no_plan();

create role justpg_test_app;
create role justpg_test_writer;
select justpg.grant_access('justpg_test_app');
grant create on schema public to justpg_test_app;
create table not_mine (id integer);

set local role justpg_test_app;
create table mine (id integer primary key, note text);
create table parted (id integer, day integer) partition by list (day);
select justpg.attach_invalidate(t, array['k:{id}']), justpg.attach_stream(t, 's', '{id}') from unnest('{mine,parted}'::regclass[]) t;
select lives_ok('create table parted_1 partition of parted default', 'an owner with only grant_access attaches, and adds partitions');
select is((select count(*) from justpg.attachments), 4::bigint, 'and sees its attachments');
select throws_ok($$select justpg.attach_notify('not_mine', 'c')$$, '42501');
grant insert on mine to justpg_test_writer;
select justpg.cache_set('k:1', 'old');

set local role justpg_test_writer;
insert into mine values (1);
set local role justpg_test_app;
select is(justpg.cache_get('k:1'), null, 'a writer needs no right on justpg');

-- Triggers run as justpg's owner, so they must never call the table owner's casts.
create type custom as enum ('a', 'b');
create function trap_text(custom) returns text language plpgsql immutable as $$ begin raise 'cast was run'; end $$;
create function trap_json(custom) returns json language plpgsql immutable as $$ begin raise 'cast was run'; end $$;
create cast (custom as text) with function trap_text as implicit;
create cast (custom as json) with function trap_json as implicit;
alter table mine alter id type custom using 'a';
alter table parted alter id type custom[] using null;
select lives_ok($$insert into mine values ('b'); update mine set note = 'x'; delete from mine$$, 'no cast runs, set-wise');
select lives_ok($$insert into parted values ('{a}', 1); delete from parted$$, 'no cast runs, row by row');

-- Nor may a trigger without transition tables make them read the owner's view.
create temporary view pg_am as select trap_text('a') as id;
grant select on pg_temp.pg_am to public;
do $$ begin
  execute format('create trigger bare after insert on mine execute function %s()',
    (select tgfoid::regproc from pg_trigger where tgrelid = 'mine'::regclass and tgname like '%invalidate%insert'));
end $$;
select throws_ok($$insert into mine values ('a')$$, '42703');
select is(justpg.detach('mine'), 2::bigint, 'the owner detaches');

reset role;
select is_empty($$select from justpg._trigger_functions where has_function_privilege('public', function_id, 'execute')$$,
  'nothing is open to PUBLIC');

select * from finish();
rollback;
