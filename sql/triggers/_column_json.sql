create or replace function justpg._custom_type_json(type regtype, value text) returns json
language plpgsql stable strict as $$
begin
  if type::text like '%[]' then
    return to_json(value::text[]);
  end if;
  return to_json(value);
end $$;

-- to_json would run a cast that a type's owner has defined, with the rights of justpg's owner. So only built-in
-- types (oids below 16384) and domains over them reach it; other types go through their text.
create or replace function justpg._column_json(value anyelement) returns text
language sql stable as $$
  select coalesce(
    case
      when pg_typeof(coalesce(value, null))::oid < 16384::oid then to_json(value)
      when num_nulls(value) = 0 then justpg._custom_type_json(pg_typeof(coalesce(value, null)), concat(value))
    end::text,
    'null')
$$;
