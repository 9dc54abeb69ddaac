-- Each attachment has a trigger function of its own, so that its statements are planned once and read only the
-- columns that it needs. The function's first line holds the spec it was made from: no table has to be kept in step
-- with the catalog, and even a schema-only dump is complete.
--
-- The transition tables are named after catalogs, pg_am for new rows and pg_amop for old ones. A table's owner can put
-- this function on a trigger that declares none; any other name would then resolve to that owner's temporary view.
create or replace function justpg._create_trigger_function(function_name text, spec jsonb) returns void
language plpgsql as $generator$
declare
  -- An UPDATE's old row is needed only for its key.
  updated_spec jsonb := spec - 'columns';
  sender text;
  arguments text;
begin
  if spec ->> 'kind' = 'invalidate' then
    sender := '_invalidate';
    arguments := jsonb_array_length(jsonb_path_query_array(spec, '$.templates[*] ? (@.of == "key")'))::text;
  else
    sender := '_send';
    arguments := format('%L, %L, tg_op, tg_relid', spec ->> 'kind', spec ->> 'target');
  end if;

  execute format(
    'create or replace function justpg.%I() returns trigger language plpgsql security definer
     set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan
     %s as %L',
    function_name,
    case when spec @? '$.forms.* ? (@ == "styled")' then
      $$set datestyle = iso set intervalstyle = postgres set timezone = 'UTC' set extra_float_digits = 1 set bytea_output = hex$$
    end,
    format($body$-- %1$s
#variable_conflict use_column
declare
  old_values text[];
  new_values text[];
  several boolean;
  old_rows refcursor;
  new_rows refcursor;
  sent boolean;
begin
  if tg_level = 'ROW' then
    begin
      if tg_op <> 'INSERT' then old_values := %4$s; end if;
      if tg_op <> 'DELETE' then new_values := %5$s; end if;
    exception when undefined_column or datatype_mismatch then
      -- The table was altered, which does not make PL/pgSQL plan the lines above again.
      if tg_op <> 'INSERT' then execute %6$L into old_values using old, tg_relid; end if;
      if tg_op <> 'DELETE' then execute %6$L into new_values using new, tg_relid; end if;
    end;
  elsif tg_op = 'INSERT' then
    select r.row_values, exists (select from pg_am offset 1) into new_values, several from (%8$s) r;
  elsif tg_op = 'UPDATE' then
    select r.row_values, exists (select from pg_am offset 1), (%9$s limit 1) into new_values, several, old_values from (%8$s) r;
  elsif tg_op = 'DELETE' then
    select r.row_values, exists (select from pg_amop offset 1) into old_values, several from (%7$s) r;
  else
    perform justpg._table_truncated(tg_relid, tg_name, %1$L);
  end if;

  if not several or tg_level = 'ROW' then
    sent := justpg.%2$s_row(%3$s, old_values, new_values);
  elsif several then
    if tg_op = 'DELETE' then open old_rows no scroll for %7$s; end if;
    if tg_op = 'UPDATE' then open old_rows no scroll for %9$s; end if;
    if tg_op <> 'DELETE' then open new_rows no scroll for %8$s; end if;
    perform justpg.%2$s_rows(%3$s, old_rows, new_rows);
  end if;
  return null;
end
$body$,
      spec, sender, arguments,
      justpg._row_values_sql('old.', spec),
      justpg._row_values_sql('new.', spec),
      justpg._rows_query_sql('(select ($1).*) one', '$2', spec),
      justpg._rows_query_sql('pg_amop', 'tg_relid', spec),
      justpg._rows_query_sql('pg_am', 'tg_relid', spec),
      justpg._rows_query_sql('pg_amop', 'tg_relid', updated_spec)));
  execute format('revoke all on function justpg.%I() from public', function_name);
end $generator$;
