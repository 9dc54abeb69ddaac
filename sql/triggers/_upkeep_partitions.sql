create or replace function justpg._files_of(tbl regclass) returns oid[]
language sql stable as $$
  select array(select c.relfilenode from justpg._table_tree(tbl) c where c.relkind = 'r' order by 1)
$$;

-- No trigger fires when a partition is attached, detached or dropped, nor when one that is newer than the attachment
-- is truncated. Each of these changes the table's files.
create or replace function justpg._upkeep_partitions(batch integer) returns integer
language plpgsql as $$
declare
  changed record;
  handled integer := 0;
begin
  for changed in
    select p.partrelid as relid, f.spec, justpg._files_of(p.partrelid) as files, seen.files as seen_files
    from pg_partitioned_table p
    cross join lateral (
      select f.spec from pg_trigger t join justpg._trigger_functions f on f.function_id = t.tgfoid
      where t.tgrelid = p.partrelid and t.tgparentid = 0 and t.tgname::text ~ '^justpg_invalidate_.*_row$' limit 1) f
    left join justpg._partition_files seen on seen.relid = p.partrelid
    where justpg._files_of(p.partrelid) is distinct from seen.files
    limit batch
  loop
    -- A new partition that is still empty brought no rows. One that was emptied has a file that is not its first.
    if (changed.files @> changed.seen_files) is not true or exists (
      select from justpg._table_tree(changed.relid) c
      where case when c.relkind = 'r' and c.relfilenode <> all (changed.seen_files)
                 then c.relfilenode <> c.oid or pg_relation_size(c.oid) > 0 end
    ) then
      perform justpg._invalidate_templates(changed.spec);
    end if;
    insert into justpg._partition_files (relid, files) values (changed.relid, changed.files)
    on conflict (relid) do update set files = excluded.files;
    handled := handled + 1;
  end loop;
  delete from justpg._partition_files seen where not exists (select from pg_partitioned_table p where p.partrelid = seen.relid);
  return handled;
end $$;
