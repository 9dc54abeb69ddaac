create or replace function justpg._rl_parse_algorithm(algorithm text) returns "char"
language plpgsql immutable cost 1 as $$
declare
  tidy text := lower(btrim(justpg._required('algorithm', algorithm), e' \t\r\n') collate "C");
begin
  if tidy not in ('fixed', 'sliding', 'bucket') then
    raise exception 'justpg: algorithm is %, but must be fixed, sliding or bucket', quote_literal(left(algorithm, 40))
      using errcode = '22023';
  end if;
  return left(tidy, 1)::"char";
end
$$;

-- A checked algorithm, as its first letter.
create or replace function justpg._rl_algorithm(algorithm text) returns "char"
language sql immutable as $$
  select case
    when algorithm collate "C" in ('fixed', 'sliding', 'bucket') then algorithm::"char"
    else justpg._rl_parse_algorithm(algorithm)
  end
$$;
