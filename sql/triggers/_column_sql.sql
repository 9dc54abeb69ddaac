-- Generated code runs with the rights of justpg's owner, on columns whose types the table's owner can change at any
-- time. So it never casts a column or gives it to an operator, either of which could run that owner's code. concat,
-- `is distinct from null`, _column_text and _column_json take any type as it is.
--
-- `source` is 'old.', 'new.' or ''. The name is always quoted, as quote_ident does not know PL/pgSQL's reserved words.
create or replace function justpg._column_sql(source text, column_name text) returns text
language sql immutable as $$
  select source || '"' || replace(column_name, '"', '""') || '"'
$$;

-- `query`, guarded against schema changes. A column that its table no longer has resolves to the outer subquery, which
-- raises an error that names the fix. Otherwise the planner drops that subquery.
create or replace function justpg._guarded_sql(query text, relid text, spec jsonb) returns text
language sql stable as $$
  select format('select changed.* from (select %s) gone, lateral (%s) changed',
    string_agg(
      format('justpg._column_gone(%s, %L, %L) as %s', relid, column_name, spec ->> 'kind', justpg._column_sql('', column_name)),
      ', '),
    query)
  from jsonb_object_keys(spec -> 'forms') column_name
$$;

-- The block in which a row trigger reads its rows. Each of `steps` has a `row` (old or new, all NULL if the write has
-- none), the variables to fill `into`, their expressions, both `direct` (on that row) and `bare` (on columns in scope),
-- and perhaps a condition `when`.
create or replace function justpg._read_rows_sql(steps jsonb, spec jsonb) returns text
language sql stable as $function$
  select format($$begin
      %s
    exception when undefined_column or datatype_mismatch then
      -- The table was altered, which does not make PL/pgSQL plan the lines above again.
      %s
    end;$$,
    string_agg(format(wrapper, (
      select string_agg(format('%s := %s;', v.variable, v.expression), ' ') from unnest(s.into, s.direct) v (variable, expression)
    )), E'\n      '),
    string_agg(format(wrapper, format('execute %L into %s using %s, tg_relid;',
      justpg._guarded_sql(format('select %s from (select ($1).*) one', array_to_string(s.bare, ', ')), '$2', spec),
      array_to_string(s.into, ', '), s.row)), E'\n      '))
  from jsonb_to_recordset(steps) s ("when" text, "row" text, "into" text[], direct text[], bare text[]),
    coalesce('if ' || s.when || ' then %s end if;', '%s') wrapper
$function$;
