create or replace function justpg._unix_millis(at timestamptz)
returns bigint language sql stable as $$ select floor(extract(epoch from at) * 1000)::bigint $$;

-- When a key expires that is given amount of unit: 'ex', 'px', 'exat' or 'pxat'. At most the year 9999.
create or replace function justpg._redis_expiry(command text, unit text, argument bytea, must_be_positive boolean)
returns timestamptz language plpgsql as $$
declare
  amount constant numeric := justpg._redis_integer(argument);
  millis constant numeric := amount * case when unit in ('ex', 'exat') then 1000 else 1 end
                             + case when unit in ('ex', 'px') then justpg._unix_millis(clock_timestamp()) else 0 end;
  kept bigint;
begin
  if must_be_positive and amount <= 0 or millis not between -9223372036854775808 and 9223372036854775807 then
    perform justpg._refuse_as(format('ERR invalid expire time in ''%s'' command', command));
  end if;
  kept := least(greatest(millis, 0), 253402300799000);
  -- In two parts, since a float cannot hold the microseconds of a distant date.
  return to_timestamp(kept / 1000) + kept % 1000 * interval '1 millisecond';
end $$;

-- EXPIRE and its family.
create or replace function justpg._redis_expire(command text, db smallint, args bytea[])
returns bytea language plpgsql as $$
declare
  options text[] := '{}';
  expiry timestamptz;
  current timestamptz;
begin
  for n in 3 .. cardinality(args) loop
    options := array_append(options, justpg._redis_word(args[n]));
    if options[n - 2] not in ('nx', 'xx', 'gt', 'lt') then
      return justpg._resp_line('-ERR Unsupported option ' || translate(encode(substr(args[n], 1, 128), 'escape'), e'\r\n', '  '));
    end if;
  end loop;
  if 'nx' = any (options) and options && '{xx,gt,lt}' then
    return justpg._resp_line('-ERR NX and XX, GT or LT options at the same time are not compatible');
  elsif options @> '{gt,lt}' then
    return justpg._resp_line('-ERR GT and LT options at the same time are not compatible');
  end if;

  expiry := justpg._redis_expiry(command, case command when 'expire' then 'ex' when 'pexpire' then 'px'
                                                       when 'expireat' then 'exat' else 'pxat' end, args[2], false);
  current := (justpg._key_lock(db, args[1])).expires_at;
  if current is null
     or 'nx' = any (options) and current < 'infinity' or 'xx' = any (options) and current = 'infinity'
     or 'gt' = any (options) and expiry <= current or 'lt' = any (options) and expiry >= current then
    return justpg._resp_integer(0);
  end if;
  return justpg._resp_integer(justpg._redis_expire_at(db, args[1], expiry)::integer);
end $$;

-- An expiry in the past is a DEL, which in the cache also refuses fills.
create or replace function justpg._redis_expire_at(db smallint, key bytea, expiry timestamptz)
returns boolean language sql as $$
  select case when expiry <= clock_timestamp() then justpg._key_delete(db, key) else justpg._key_expire(db, key, expiry) end
$$;
