create or replace function justpg._required(name text, value anyelement)
returns anyelement language sql immutable as $$
  select coalesce(value, justpg._refuse(case when value is null then '22004' end, name || ' must not be null', value))
$$;
