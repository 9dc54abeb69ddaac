-- Checks session data. Only an object can be merged field by field.
create or replace function justpg._session_object(name text, value jsonb) returns jsonb
language plpgsql as $$
begin
  value := justpg._valid_value(name, value);
  if jsonb_typeof(value) <> 'object' then
    raise exception 'justpg: % is a JSON %, but must be an object', name, jsonb_typeof(value) using errcode = '22023';
  end if;
  return value;
end
$$;
