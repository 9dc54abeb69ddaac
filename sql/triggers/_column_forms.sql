-- What each column needs so that its text equals column::text, whatever the writer's settings are.
create or replace view justpg._column_forms as
select a.attrelid as relid, a.attname::text as column_name, (
  with recursive types as (
    select t.oid, t.typtype, t.typbasetype from pg_catalog.pg_type t where t.oid = a.atttypid
    union all
    select t.oid, t.typtype, t.typbasetype from types join pg_catalog.pg_type t on t.oid = types.typbasetype
  )
  select case
    when types.oid = 'boolean'::regtype then 'boolean'
    when types.oid = 'character'::regtype then 'padded'
    when types.oid = 'inet'::regtype then 'address'
    when types.typtype = 'e' or types.oid = any ('{int2, int4, int8, numeric, text, varchar, uuid, json, jsonb}'::regtype[])
      then 'plain'
    else 'styled'
  end
  from types where types.typtype <> 'd'
) as form
from pg_catalog.pg_attribute a
where a.attnum > 0 and not a.attisdropped;
