create or replace function justpg._primary_key(tbl regclass) returns text[]
language sql stable as $$
  select array(
    select a.attname::text collate "default"
    from pg_constraint c, unnest(c.conkey) with ordinality k (attnum, n), pg_attribute a
    where c.conrelid = tbl and c.contype = 'p' and a.attrelid = tbl and a.attnum = k.attnum
    order by k.n)
$$;

-- The spec of an attachment that sends change records.
create or replace function justpg._changes_spec(tbl regclass, kind text, target text, columns text[]) returns jsonb
language plpgsql as $$
declare
  key_columns constant text[] := justpg._primary_key(tbl);
begin
  target := case kind
    when 'notify' then justpg._valid_channel('channel', target)
    when 'enqueue' then justpg._valid_name('queue', target)
    when 'stream' then justpg._valid_name('stream', target)
  end;
  kind := justpg._required('kind', case when target is not null then kind end);

  columns := array(
    select justpg._find_column(tbl, justpg._required('each of columns', c.typed)) as column_name
    from unnest(justpg._valid_array('columns', coalesce(columns, '{}'))) with ordinality c (typed, n)
    group by column_name order by min(c.n));

  return jsonb_build_object('table', tbl, 'kind', kind, 'target', target, 'key', key_columns, 'columns', columns,
    'forms', justpg._forms_of(tbl, key_columns || columns));
end $$;

-- The spec of a table's one invalidation, which holds all its templates, or NULL if there are none.
-- A template is {"of": "key" or "tag", "text": as it was typed, "parts": see _template_parts}.
-- "repeats" says whether different rows can fill a template alike.
create or replace function justpg._invalidation_spec(tbl regclass, templates jsonb[]) returns jsonb
language sql stable as $$
  with listed as (
    select distinct on (t.template ->> 'of', t.template -> 'parts') t.template, t.n
    from unnest(templates) with ordinality t (template, n)
    order by t.template ->> 'of', t.template -> 'parts', t.n
  )
  select jsonb_build_object('table', tbl, 'kind', 'invalidate',
    'templates', jsonb_agg(template order by template ->> 'of', n),
    'repeats', bool_or(jsonb_array_length(template -> 'parts') > 1
      and (array(select justpg._template_columns(template)) @> nullif(justpg._primary_key(tbl), '{}')) is not true),
    'forms', justpg._forms_of(tbl, array(select c from listed, justpg._template_columns(listed.template) c)))
  from listed
  having count(*) > 0
$$;
