create or replace function justpg._redis_word(argument bytea)
returns text language sql immutable as $$
  select lower(encode(substr(argument, 1, 128), 'escape') collate "C") collate "default"
$$;

create or replace function justpg._redis_syntax_error()
returns bytea language sql immutable as $$ select e'-ERR syntax error\r\n'::bytea $$;

create or replace function justpg._redis_arity_error(command text)
returns bytea language sql stable as $$
  select justpg._resp_line('-ERR wrong number of arguments for ''' || command || ''' command')
$$;

create or replace function justpg._redis_integer(argument bytea, low bigint default null,
                                                 problem text default 'ERR value is not an integer or out of range')
returns bigint language plpgsql stable as $$
declare
  value constant bigint := justpg._as_integer(argument);
begin
  if value is null or value < low then
    perform justpg._refuse_as(problem);
  end if;
  return value;
end $$;

create or replace function justpg._redis_count(argument bytea)
returns bigint language sql stable as $$
  select justpg._redis_integer(argument, 0, 'ERR value is out of range, must be positive')
$$;

-- The argument as text that casts to a number.
create or replace function justpg._redis_number(argument bytea, problem text)
returns text language plpgsql stable as $$
declare
  spelling constant text := lower(encode(substr(argument, 1, 5121), 'escape') collate "C");
begin
  if spelling ~ '^[-+]?inf(inity)?$' then
    return spelling;
  elsif length(spelling) <= 5120 and spelling ~ E'^[-+]?([0-9]+\\.?[0-9]*|\\.[0-9]+)(e[-+]?[0-9]{1,3})?$' then
    if spelling::numeric = 0 or abs(spelling::numeric) between 2.5e-324 and 1.7976931348623158e308 then
      return spelling;
    end if;
  end if;
  perform justpg._refuse_as(problem);
  return null;
end $$;

create or replace function justpg._redis_score(argument bytea, problem text default 'ERR value is not a valid float')
returns double precision language sql stable as $$
  select justpg._redis_number(argument, problem)::double precision
$$;

create or replace function justpg._redis_add_decimal(stored bytea, delta bytea, problem text)
returns bytea language plpgsql stable as $$
declare
  total constant numeric := justpg._redis_number(coalesce(stored, '0'), problem)::numeric
                          + justpg._redis_number(delta, 'ERR value is not a valid float')::numeric;
begin
  if abs(total) >= 'infinity' then
    perform justpg._refuse_as('ERR increment would produce NaN or Infinity');
  end if;
  return convert_to(trim_scale(round(total, 17))::text, 'UTF8');
end $$;

-- Every step-th argument from the first one on.
create or replace function justpg._redis_every(args bytea[], first integer, step integer)
returns bytea[] language plpgsql immutable as $$
declare
  picked bytea[] := '{}';
begin
  for n in first .. cardinality(args) by step loop
    picked := array_append(picked, args[n]);
  end loop;
  return picked;
end $$;
