create or replace function justpg._redis_read_string(command text, db smallint, args bytea[], protocol integer)
returns bytea language plpgsql stable as $$
declare
  value bytea;
  start bigint;
  stop bigint;
begin
  case command
  when 'get' then
    value := justpg._string_read(db, args[1]);
  when 'mget' then
    return justpg._resp_strings('*', array(select (justpg._key_read(db, key)).value from unnest(args) key), protocol);
  when 'strlen' then
    return justpg._resp_integer(coalesce(length(justpg._string_read(db, args[1])), 0));
  when 'getrange' then
    start := justpg._redis_integer(args[2]);
    stop := justpg._redis_integer(args[3]);
    value := coalesce(justpg._string_read(db, args[1]), '');
    -- Unlike a list's, a range that ends before the string still has its first byte.
    value := case when stop < 0 and start < 0 and start > stop then ''
                  else substr(value, justpg._first_index(length(value), start)::integer + 1,
                              justpg._index_count(length(value), start, greatest(stop, -length(value)))::integer) end;
  end case;
  return justpg._resp_string(value, protocol);
end $$;

create or replace function justpg._redis_write_string(command text, db smallint, args bytea[], protocol integer)
returns bytea language plpgsql as $$
declare
  entry justpg._keyspace;
  value bytea;
  amount bigint;
  keys bytea[];
  done boolean;
begin
  case command
  when 'incr', 'decr', 'incrby', 'decrby' then
    amount := case when cardinality(args) = 1 then 1 else justpg._redis_integer(args[2]) end;
    if command in ('decr', 'decrby') then
      if amount < -9223372036854775807 then
        return justpg._resp_line('-ERR decrement would overflow');
      end if;
      amount := -amount;
    end if;
    amount := justpg._key_incr(db, args[1], amount, 'infinity');
    return justpg._resp_integer(amount);
  when 'setex', 'psetex' then
    done := justpg._key_set(db, args[1:1], args[3:3],
                            array[justpg._redis_expiry(command, case command when 'setex' then 'ex' else 'px' end, args[2], true)]);
    return justpg._resp_ok();
  when 'setnx' then
    done := justpg._key_add(db, args[1], justpg._valid_value('value', args[2]), 'infinity', null);
    return justpg._resp_integer(done::integer);
  when 'getset' then
    return justpg._redis_set('set', db, args || 'get'::bytea, protocol);
  when 'mset', 'msetnx' then
    if cardinality(args) % 2 = 1 then
      return justpg._redis_arity_error(command);
    end if;
    keys := justpg._redis_every(args, 1, 2);
    if command = 'msetnx' and exists (select from unnest(keys) k where (justpg._key_read(db, k)).key is not null) then
      return justpg._resp_integer(0);
    end if;
    done := justpg._key_set(db, keys, justpg._redis_every(args, 2, 2), array_fill('infinity'::timestamptz, array[cardinality(keys)]));
    return case command when 'mset' then justpg._resp_ok() else justpg._resp_integer(1) end;
  when 'setrange' then
    amount := justpg._redis_integer(args[2]);
    if amount < 0 then
      return justpg._resp_line('-ERR offset is out of range');
    end if;
  else
  end case;

  entry := justpg._key_lock(db, args[1]);
  value := justpg._string_of(entry.kind, entry.value);
  case command
  when 'getdel' then
    done := justpg._key_delete(db, args[1]);
    return justpg._resp_string(value, protocol);
  when 'incrbyfloat' then
    value := justpg._redis_add_decimal(value, args[2], 'ERR value is not a valid float');
    done := justpg._key_edit(db, args[1], value);
    return justpg._resp_string(value, protocol);
  when 'append' then
    value := coalesce(value, '') || args[2];
  when 'setrange' then
    value := coalesce(value, '');
    if args[3] = '' then
      return justpg._resp_integer(length(value));
    elsif amount > 67108864 - length(args[3]) then
      return justpg._resp_line('-ERR string exceeds maximum allowed size (proto-max-bulk-len)');
    end if;
    value := overlay(value || decode(repeat('00', (amount - length(value))::integer), 'hex') placing args[3] from amount::integer + 1);
  end case;
  done := justpg._key_edit(db, args[1], value);
  return justpg._resp_integer(length(value));
end $$;
