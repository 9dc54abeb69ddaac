-- A table and all below it. Unlike pg_partition_tree, this takes no lock and follows inheritance too.
create or replace function justpg._table_tree(tbl regclass) returns setof pg_class
language sql stable as $$
  with recursive tree (relid) as (
    select tbl::oid
    union
    select i.inhrelid from tree join pg_inherits i on i.inhparent = tree.relid
  )
  select c.* from tree, lateral (select * from pg_class where oid = tree.relid offset 0) c
$$;
