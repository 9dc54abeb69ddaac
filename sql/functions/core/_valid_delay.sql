create or replace function justpg._valid_delay(name text, value interval)
returns interval language sql immutable as $$
  select case when value between interval '0' and interval '1000 years' then value
              else justpg._refuse('22023', name || ' must be between zero and 1000 years', justpg._required(name, value)) end
$$;
