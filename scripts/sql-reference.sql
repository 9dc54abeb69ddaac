-- Prints docs/sql-reference.md from the comments in an installed schema.
select E'# SQL reference\n\nEverything public in schema `justpg`. `make generate` writes this page from the schema''s comments.';

select E'\n| Names | |\n|---|---|\n' || string_agg(format('| %s | %s |', family, links), E'\n' order by family !~ '^`', family collate "C")
from (
  select family, string_agg(format('[%s](#%s)', name, anchor), ', ' order by name) as links
  from (
    select proname, proname::text, coalesce('`' || substring(proname from '^(cache|job|queue|stream|rl|session|lock|key|hash|list|set|sorted_set|redis)_') || '_`', 'Others')
    from pg_proc where pronamespace = 'justpg'::regnamespace
    union
    select relname, relname || '-view', 'Views' from pg_class where relnamespace = 'justpg'::regnamespace and relkind = 'v'
  ) public(name, anchor, family)
  where name !~ '^_'
  group by family
) families;

select E'\n## ' || proname || E'\n\n' || string_agg(
    format(E'`%s(%s)%s`\n\n%s', proname,
           replace(regexp_replace(pg_get_function_arguments(oid), '::[a-z ]+(\[\])?|\mIN ', '', 'g'), 'timestamp with time zone', 'timestamptz'),
           ' → ' || replace(nullif(pg_get_function_result(oid), 'void'), 'timestamp with time zone', 'timestamptz'),
           obj_description(oid, 'pg_proc')),
    E'\n\n' order by oid)
from pg_proc
where pronamespace = 'justpg'::regnamespace and proname !~ '^_'
group by proname
order by proname;

select format(E'\n## %s (view)\n\n%s\n\nColumns: %s.', relname, obj_description(oid, 'pg_class'),
              (select string_agg('`' || attname || '`', ', ' order by attnum) from pg_attribute where attrelid = c.oid))
from pg_class c
where relnamespace = 'justpg'::regnamespace and relkind = 'v' and relname !~ '^_'
order by relname;
