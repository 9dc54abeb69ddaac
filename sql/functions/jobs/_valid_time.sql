create or replace function justpg._valid_time(name text, value timestamptz)
returns timestamptz language sql immutable as $$
  select case when isfinite(value) then value
              else justpg._refuse('22023', name || ' must be a finite time', justpg._required(name, value)) end
$$;
