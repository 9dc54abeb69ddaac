-- These functions write the expressions that read a changed row; `source` is 'old.', 'new.' or ''.
-- The expressions run with the rights of justpg's owner, on columns whose types the table's owner can change at any
-- time. So a column is never cast or given to an operator, either of which could run that owner's code: concat and
-- num_nulls take any type as it is.

create or replace function justpg._column_sql(source text, column_name text) returns text
language sql immutable as $$
  -- Always quoted, as quote_ident does not know the words that PL/pgSQL reserves.
  select source || '"' || replace(column_name, '"', '""') || '"'
$$;

-- A filled template, or NULL if one of its columns is NULL.
create or replace function justpg._template_sql(source text, parts jsonb, forms jsonb) returns text
language sql stable as $$
  select format(
    case when jsonb_array_length(parts) = 1 then '%2$s' else 'case when %s then %s end' end,
    string_agg(format('num_nulls(%s) = 0', justpg._column_sql(source, part)), ' and ' order by n) filter (where n % 2 = 0),
    string_agg(
      case when n % 2 = 1 then quote_literal(part) else format(
        case forms ->> part
          when 'boolean' then $sql$case concat(%1$s) collate "C" when 't' then 'true' when 'f' then 'false' else concat(%1$s) end$sql$
          when 'padded' then 'rtrim(concat(%s) collate "C")'
          when 'address' then 'concat(%s)::inet::text'
          else 'concat(%s)'
        end,
        justpg._column_sql(source, part)
      ) end,
      ' || ' order by n
    ) filter (where part <> ''))
  from jsonb_array_elements_text(parts) with ordinality p (part, n)
$$;

-- A JSON object of the named columns, as text, or NULL if there are none.
create or replace function justpg._object_sql(source text, column_names jsonb) returns text
language sql stable as $$
  select coalesce(
    'array_to_string(array[' || string_agg(
      format('%L, justpg._column_json(%s)',
        case n when 1 then '{' else ',' end || to_json(column_name) || ':', justpg._column_sql(source, column_name)),
      ', ' order by n) || $sql$, '}'], '')$sql$,
    'null')
  from jsonb_array_elements_text(column_names) with ordinality c (column_name, n)
$$;

-- A row's values, as a text array: its keys followed by its tags, or its "key" and "row" objects.
create or replace function justpg._row_values_sql(source text, spec jsonb) returns text
language sql stable as $$
  select format('array[%s]::text[]', case spec ->> 'kind'
    when 'invalidate' then (
      select string_agg(justpg._template_sql(source, template -> 'parts', spec -> 'forms'), ', ' order by n)
      from jsonb_array_elements(spec -> 'templates') with ordinality t (template, n))
    else justpg._object_sql(source, spec -> 'key') || ', ' || justpg._object_sql(source, spec -> 'columns')
  end)
$$;

-- A query for the values of each row of `relation`. A column that is no longer there resolves to the outer
-- subquery, which raises an error that names the fix; otherwise the planner drops that subquery.
create or replace function justpg._rows_query_sql(relation text, relid text, spec jsonb) returns text
language sql stable as $$
  select format('select changed.row_values from (select %s) gone, lateral (select %s as row_values from %s) changed',
    string_agg(
      format('justpg._column_gone(%s, %L, %L) as %s', relid, column_name, spec ->> 'kind', justpg._column_sql('', column_name)),
      ', '),
    justpg._row_values_sql('', spec),
    relation)
  from jsonb_object_keys(spec -> 'forms') column_name
$$;
