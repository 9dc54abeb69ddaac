-- A row's values are its "key" and "row" objects. Built as text, which keeps the fields in order.
create or replace function justpg._change_record(op text, tbl regclass, old_values text[], new_values text[]) returns text
language sql stable as $$
  select '{"op":"' || op || '","table":' || to_json(coalesce(pg_partition_root(tbl), tbl))::text
    || ',"key":' || coalesce(new_values[1], old_values[1], 'null')
    || case when old_values[1] <> new_values[1] then ',"old_key":' || old_values[1] else '' end
    || coalesce(',"row":' || coalesce(new_values[2], old_values[2]), '')
    || '}'
$$;
