-- INCR and its family.
create or replace function justpg._redis_incr(command text, args bytea[], kind "char", value bytea)
returns justpg._redis_outcome language plpgsql stable as $$
declare
  amount bigint := case when cardinality(args) = 1 then 1 else justpg._redis_integer(args[2]) end;
begin
  if command in ('decr', 'decrby') then
    if amount < -9223372036854775807 then
      perform justpg._refuse_as('ERR decrement would overflow');
    end if;
    amount := -amount;
  end if;
  if kind is not null then
    amount := justpg._add_integer(justpg._string_of(kind, value), amount, 'ERR value is not an integer or out of range');
  end if;
  return justpg._redis_outcome(justpg._resp_integer(amount), amount::text::bytea);
end $$;

create or replace function justpg._redis_write_string(
  command text, args bytea[], protocol integer, kind "char", value bytea, now timestamptz)
returns justpg._redis_outcome language plpgsql stable as $$
declare
  start bigint;
begin
  case command
  when 'setex', 'psetex' then
    return justpg._redis_outcome(justpg._resp_ok(), justpg._valid_value('value', args[3]),
                                 justpg._redis_expiry(command, case command when 'setex' then 'ex' else 'px' end, args[2], true, now));
  when 'setnx' then
    return justpg._redis_outcome(justpg._resp_integer((kind is null)::integer),
                                 case when kind is null then justpg._valid_value('value', args[2]) end);
  when 'getdel' then
    return justpg._redis_outcome(justpg._resp_string(justpg._string_of(kind, value), protocol), expires_at => '-infinity');
  when 'incrbyfloat' then
    value := justpg._redis_add_decimal(justpg._string_of(kind, value), args[2], 'ERR value is not a valid float');
    return justpg._redis_outcome(justpg._resp_string(value, protocol), value);
  when 'append' then
    value := coalesce(justpg._string_of(kind, value), '') || args[2];
  when 'setrange' then
    start := justpg._redis_integer(args[2]);
    if start < 0 then
      perform justpg._refuse_as('ERR offset is out of range');
    end if;
    value := coalesce(justpg._string_of(kind, value), '');
    if args[3] = '' then
      return justpg._redis_outcome(justpg._resp_integer(length(value)));
    elsif start > 67108864 - length(args[3]) then
      perform justpg._refuse_as('ERR string exceeds maximum allowed size (proto-max-bulk-len)');
    end if;
    value := overlay(value || decode(repeat('00', (start - length(value))::integer), 'hex') placing args[3] from start::integer + 1);
  end case;
  return justpg._redis_outcome(justpg._resp_integer(length(value)), justpg._valid_value('value', value));
end $$;

-- MSET and MSETNX.
create or replace function justpg._redis_mset(command text, db smallint, args bytea[])
returns bytea language plpgsql as $$
declare
  keys constant bytea[] := justpg._redis_every(args, 1, 2);
  done boolean;
begin
  if cardinality(args) % 2 = 1 then
    return justpg._redis_arity_error(command);
  elsif command = 'msetnx' then
    if (select count(e.kind) from justpg._key_read_each(db, keys) e) > 0 then
      return justpg._resp_integer(0);
    end if;
  end if;
  done := justpg._key_set(db, keys, justpg._redis_every(args, 2, 2), array_fill('infinity'::timestamptz, array[cardinality(keys)]));
  return case command when 'mset' then justpg._resp_ok() else justpg._resp_integer(1) end;
end $$;
