create or replace function justpg._refuse_array(name text, value anyarray, expected_length integer)
returns anyarray language plpgsql immutable as $$
begin
  if cardinality(justpg._required(name, value)) > 100000 then
    return justpg._refuse_size(name, cardinality(value), 100000, 'entries', value);
  elsif cardinality(value) <> expected_length then
    return justpg._refuse('22023', format('%s has %s entries, but must have %s, like the other arrays',
                                          name, cardinality(value), expected_length), value);
  end if;
  return justpg._refuse('22023', name || ' must have one dimension, starting at 1', value);
end $$;

create or replace function justpg._valid_array(name text, value anyarray, expected_length integer default null)
returns anyarray language sql immutable as $$
  select case when cardinality(value) <= 100000
               and (expected_length is null or cardinality(value) = expected_length)
               and (cardinality(value) = 0 or array_ndims(value) = 1 and array_lower(value, 1) = 1) then value
              else justpg._refuse_array(name, value, expected_length) end
$$;
