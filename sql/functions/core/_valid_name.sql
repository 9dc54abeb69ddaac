create or replace function justpg._valid_name(name text, value text)
returns text language sql immutable as $$
  select case when octet_length(value) between 1 and 255 then value
              when value = '' then justpg._refuse('22023', name || ' must not be empty', value)
              else justpg._refuse_size(name, octet_length(value), 255, 'bytes', value) end
$$;
