-- A row for each table in a tree. Its mark changes when it is emptied or rewritten, or leaves and joins again.
-- One that was emptied has a file that is not its first.
create or replace function justpg._tree_members(tbl regclass) returns table (mark text, had_rows boolean)
language sql stable as $$
  select concat_ws(' ', c.oid, c.relfilenode, array(select i.xmin from pg_inherits i where i.inhrelid = c.oid)),
    case c.relkind when 'r' then c.relfilenode <> c.oid or pg_relation_size(c.oid) > 0 else c.relkind = 'f' end
  from justpg._table_tree(tbl) c
$$;

create or replace function justpg._tree_marks(tbl regclass) returns text[]
language sql stable as $$
  select array(select m.mark from justpg._tree_members(tbl) m order by m.mark collate "C")
$$;
