create or replace function justpg._table_truncated(tbl regclass, trigger_name name, spec jsonb) returns void
language plpgsql as $$
declare
  root regclass := coalesce(pg_partition_root(tbl), tbl);
  keys text[];
  tags text[];
  prefixes text[];
begin
  -- A partition that has left its table loses the row trigger, but keeps this one.
  if not exists (
    select from pg_trigger this join pg_trigger other using (tgrelid, tgfoid)
    where this.tgrelid = tbl and this.tgname = trigger_name and other.oid <> this.oid
  ) and exists (select from pg_trigger this where this.tgrelid = tbl and this.tgname = trigger_name) then
    return;
  end if;

  if spec ->> 'kind' <> 'invalidate' then
    perform justpg._send_records(spec ->> 'kind', spec ->> 'target', array[
      '{"op":"TRUNCATE","table":' || to_json(root)
        || case when tbl <> root then ',"partition":' || to_json(tbl) else '' end || '}']);
    return;
  end if;

  -- The rows are gone, so invalidate all that a template could have named. A tag can be on any key.
  select array_agg(t.parts[1]) filter (where cardinality(t.parts) = 1 and t.of = 'key'),
    array_agg(t.parts[1]) filter (where cardinality(t.parts) = 1 and t.of = 'tag'),
    array_agg(distinct case t.of when 'key' then t.parts[1] else '' end) filter (where cardinality(t.parts) > 1)
  into keys, tags, prefixes
  from jsonb_to_recordset(spec -> 'templates') t (of text, parts text[]);
  perform justpg._cache_invalidate(keys, tags, prefixes);
end $$;
