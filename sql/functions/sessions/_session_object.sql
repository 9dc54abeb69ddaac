-- Checks session data. Only an object can be merged field by field.
create or replace function justpg._session_object(name text, value jsonb) returns jsonb
language sql stable as $$
  select case when jsonb_typeof(value) = 'object' then justpg._valid_value(name, value)
    else justpg._refuse_value(name, 'be a JSON object, not ' || jsonb_typeof(value), value) end
$$;
