select no_plan();

create temporary view routines as select * from pg_proc where pronamespace = 'justpg'::regnamespace;
create temporary view relations as select * from pg_class where relnamespace = 'justpg'::regnamespace and relkind in ('r', 'p', 'v', 'S');

select is_empty($$select oid::regprocedure from routines where has_function_privilege('public', oid, 'execute')$$,
                'no function is open to PUBLIC');
select is_empty($$select relname from relations, aclexplode(relacl) acl where acl.grantee = 0$$, 'nor is a table or view');
select is_empty($$select oid::regprocedure from routines
                  where prosecdef and not coalesce('search_path=pg_catalog, pg_temp' = any (proconfig), false)$$,
                'every security definer pins its search_path');
select is_empty($$select oid::regprocedure from routines where proname !~ '^_' and obj_description(oid, 'pg_proc') is null$$,
                'every public function is described');
select is_empty($$select relname from relations where relkind = 'v' and relname !~ '^_' and obj_description(oid, 'pg_class') is null$$,
                'and every public view');
select is_empty($$select relname from relations where relkind <> 'v' and relname !~ '^_' and relname <> 'schema_version'$$,
                'tables are internal');
select is_empty($$select proname from routines where proname !~ '^_' and proargmodes && '{o,b}'$$,
                'no public function has OUT parameters, which (f()).* would call once each');
select is((select relpersistence from relations where relname = '_cache'), 'u', 'the cache is unlogged');

select throws_ok($$select justpg.grant_access('no such role')$$, '22023', 'justpg: role "no such role" does not exist');
select throws_ok($$select justpg.grant_access(null)$$, '22004', 'justpg: role must not be null');

select * from finish();
