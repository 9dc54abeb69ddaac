create or replace view justpg._trigger_functions as
select p.oid as function_id, p.proname::text as function_name, substring(p.prosrc from E'^-- ([^\\n]*)')::jsonb as spec
from pg_catalog.pg_proc p
where p.pronamespace = 'justpg'::regnamespace and p.proname >= '_attached_' and p.proname < '_attached`'
  and p.prorettype = 'trigger'::regtype;

-- One row for each attachment, at the topmost table that has its triggers. `tables` is that table and all below it.
-- A stray is the TRUNCATE trigger that stays on a detached partition.
create or replace view justpg._attachments as
select t.tgrelid as relid, f.function_id, f.function_name, f.spec,
  f.spec ->> 'kind' as kind, f.spec ->> 'target' as target,
  bool_and(t.tgname::text like '%truncate') as stray,
  array(
    with recursive tree (relid) as (
      select t.tgrelid
      union
      select i.inhrelid from tree join pg_catalog.pg_inherits i on i.inhparent = tree.relid
    )
    select tree.relid from tree
  ) as tables
from justpg._trigger_functions f
join pg_catalog.pg_trigger t on t.tgfoid = f.function_id
where not exists (
  select from pg_catalog.pg_inherits i
  join pg_catalog.pg_trigger above on above.tgrelid = i.inhparent
  where i.inhrelid = t.tgrelid and above.tgfoid = t.tgfoid)
group by t.tgrelid, f.function_id, f.function_name, f.spec;
