create or replace function justpg._refuse_channel(name text, value text)
returns text language plpgsql immutable as $$
begin
  return justpg._refuse_value(name, case value when '' then 'not be empty' else 'not start with "justpg:", which is reserved' end,
                              justpg._valid_key(name, value));
end $$;

create or replace function justpg._valid_channel(name text, value text)
returns text language sql immutable as $$
  select case when octet_length(value) between 1 and 2048 and not starts_with(value collate "C", 'justpg:') then value
              else justpg._refuse_channel(name, value) end
$$;
