create or replace function justpg._unix_millis(at timestamptz)
returns bigint language sql stable as $$ select floor(extract(epoch from at) * 1000)::bigint $$;

-- When a key expires that is given amount of unit: 'ex', 'px', 'exat' or 'pxat'. At most the year 9999.
create or replace function justpg._redis_expiry(command text, unit text, argument bytea, must_be_positive boolean, now timestamptz)
returns timestamptz language plpgsql stable as $$
declare
  amount constant bigint := justpg._redis_integer(argument);
  scale constant integer := case when unit in ('ex', 'exat') then 1000 else 1 end;
  millis bigint := case when unit in ('ex', 'px') then justpg._microseconds(now) / 1000 else 0 end;
begin
  if must_be_positive and amount <= 0 or amount not between -9223372036854775808 / scale and (9223372036854775807 - millis) / scale then
    perform justpg._refuse_as(format('ERR invalid expire time in ''%s'' command', command));
  end if;
  millis := least(greatest(millis + amount * scale, 0), 253402300799000);
  -- In two parts, since a float cannot hold the microseconds of a distant date.
  return to_timestamp(millis / 1000) + millis % 1000 * interval '1 millisecond';
end $$;

-- EXPIRE and its family. current is the key's expiry, or NULL if it is missing.
create or replace function justpg._redis_expire(command text, args bytea[], current timestamptz, now timestamptz)
returns justpg._redis_outcome language plpgsql stable as $$
declare
  options text[] := '{}';
  expiry timestamptz;
begin
  for n in 3 .. cardinality(args) loop
    options := array_append(options, justpg._redis_word(args[n]));
    if options[n - 2] not in ('nx', 'xx', 'gt', 'lt') then
      perform justpg._refuse_as('ERR Unsupported option ' || encode(substr(args[n], 1, 128), 'escape'));
    end if;
  end loop;
  if cardinality(options) > 1 then
    if 'nx' = any (options) and options && '{xx,gt,lt}' then
      perform justpg._refuse_as('ERR NX and XX, GT or LT options at the same time are not compatible');
    elsif options @> '{gt,lt}' then
      perform justpg._refuse_as('ERR GT and LT options at the same time are not compatible');
    end if;
  end if;

  expiry := justpg._redis_expiry(command, case command when 'expire' then 'ex' when 'pexpire' then 'px'
                                                       when 'expireat' then 'exat' else 'pxat' end, args[2], false, now);
  if current is null or cardinality(options) > 0 and (
       'nx' = any (options) and current < 'infinity' or 'xx' = any (options) and current = 'infinity'
       or 'gt' = any (options) and expiry <= current or 'lt' = any (options) and expiry >= current) then
    return justpg._redis_outcome(justpg._resp_integer(0));
  end if;
  return justpg._redis_outcome(justpg._resp_integer(1), expires_at => expiry);
end $$;
