-- A checked max or cost. The bound leaves room to add up a whole array of them.
create or replace function justpg._rl_amount(name text, amount bigint) returns bigint
language sql immutable as $$
  select justpg._in_range(name, amount, 1, 10000000000000)
$$;
