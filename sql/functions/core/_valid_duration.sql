create or replace function justpg._valid_duration(name text, value interval)
returns interval language sql immutable as $$
  select case when value between interval '1 microsecond' and interval '1000 years' then value
              else justpg._refuse('22023', name || ' must be positive and at most 1000 years',
                                  justpg._required(name, value)) end
$$;
