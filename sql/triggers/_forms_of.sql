create or replace function justpg._forms_of(tbl regclass, column_names text[]) returns jsonb
language sql stable as $$
  select coalesce(jsonb_object_agg(used.column_name, coalesce(c.form, 'gone')), '{}')
  from unnest(column_names) used (column_name)
  left join justpg._column_forms c on c.relid = tbl and c.column_name = used.column_name
$$;
