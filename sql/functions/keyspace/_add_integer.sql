-- NULL unless digits is a 64-bit integer in its one plain spelling.
create or replace function justpg._as_integer(digits bytea)
returns bigint language plpgsql immutable as $$
declare
  spelling constant text := encode(substr(digits, 1, 21), 'escape');
begin
  return case when spelling !~ '^(0|-?[1-9][0-9]{0,18})$' then null
              when spelling::numeric between -9223372036854775808 and 9223372036854775807 then spelling::bigint end;
end $$;

create or replace function justpg._add_integer(digits bytea, delta bigint, redis_error text)
returns bigint language plpgsql stable as $$
declare
  total constant numeric := justpg._as_integer(digits)::numeric + delta;
begin
  if total between -9223372036854775808 and 9223372036854775807 then
    return total;
  elsif total is null then
    perform justpg._refuse_as(redis_error, 'the value at key is not an integer');
  end if;
  perform justpg._refuse_as('ERR increment or decrement would overflow', 'adding delta would overflow a 64-bit integer');
  return null;
end $$;
