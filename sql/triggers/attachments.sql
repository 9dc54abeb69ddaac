create or replace view justpg.attachments as
select a.relid::regclass as tbl, a.kind, a.target,
  array(select jsonb_array_elements_text(a.spec -> 'columns')) as columns,
  array(select t.text from jsonb_to_recordset(a.spec -> 'templates') t (of text, text text) where t.of = 'key') as keys,
  array(select t.text from jsonb_to_recordset(a.spec -> 'templates') t (of text, text text) where t.of = 'tag') as tags,
  coalesce(
    (select format('column "%s" was renamed or dropped', used)
     from jsonb_object_keys(a.spec -> 'forms') used
     where not exists (select from pg_catalog.pg_attribute c where c.attrelid = a.relid and c.attname::text = used)
     limit 1),
    (select format('trigger %I on %s is %s', t.tgname, t.tgrelid::regclass,
       case t.tgenabled when 'D' then 'disabled' else 'not enabled as it was when attached' end)
     from pg_catalog.pg_trigger t
     where t.tgrelid = any (a.tables) and t.tgfoid = a.function_id
       and (t.tgenabled = 'D' or (t.tgenabled = 'R') <> (t.tgname::text like '%replica')
         or t.tgenabled = 'O' and a.kind = 'invalidate' and t.tgname::text ~ '_(row|truncate)$')
     limit 1),
    (select 'one of its triggers was dropped'
     from pg_catalog.pg_trigger t
     where t.tgrelid = a.relid and t.tgfoid = a.function_id
     having count(*) filter (where t.tgname::text ~ '_(insert|update|delete|truncate)$') < 4
       and count(*) filter (where t.tgname::text ~ '_(row|truncate)$') < 2),
    (select format('%s is newer than the attachment, so %s aimed straight at it is missed',
       c.oid::regclass, case when c.relispartition then 'a TRUNCATE' else 'a write' end)
     from pg_catalog.pg_class c
     where c.oid = any (a.tables) and c.relkind <> 'f' and not exists (
       select from pg_catalog.pg_trigger t
       where t.tgrelid = c.oid and t.tgfoid = a.function_id and t.tgname::text like '%truncate')
     limit 1)
  ) || ': call justpg.attach_' || a.kind || ' again' as problem
from justpg._attachments a
where not a.stray;

comment on view justpg.attachments is
  'What is attached to which table. kind is invalidate, notify, enqueue or stream, and target the channel, queue or stream. problem is NULL unless a later change to the table needs attention.';
