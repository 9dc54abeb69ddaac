create or replace function justpg._valid_channel(name text, value text)
returns text language sql immutable as $$
  select case when octet_length(value) = 0 then justpg._refuse('22023', name || ' must not be empty', value)
              when starts_with(value collate "C", 'justpg:')
                then justpg._refuse('22023', name || ' must not start with "justpg:", which is reserved', value)
              else justpg._valid_key(name, value) end
$$;
