create or replace function justpg._in_range(name text, value bigint, low bigint, high bigint)
returns bigint language sql immutable as $$
  select case when value between low and high then value
              else justpg._refuse_value(name, 'be between ' || low::text || ' and ' || high::text, value) end
$$;
