-- In seconds, since comparing intervals takes a year for 360 days.
create or replace function justpg._is_duration(value interval)
returns boolean language sql immutable as $$ select date_part('epoch', value) between 1e-6 and 31557600000 $$;

create or replace function justpg._valid_duration(name text, value interval)
returns interval language sql immutable as $$
  select case when justpg._is_duration(value) then value
              else justpg._refuse_value(name, 'be positive and at most 1000 years', value) end
$$;
