create or replace function justpg._redis_read_key(command text, db smallint, args bytea[], protocol integer)
returns bytea language plpgsql stable as $$
declare
  entry justpg._keyspace;
  millis bigint;
begin
  case command
  when 'exists', 'touch' then
    return justpg._resp_integer((select count((justpg._key_read(db, k)).key) from unnest(args) k));
  when 'dbsize' then
    return justpg._resp_integer((justpg._key_count(db)).keys);
  when 'info' then
    -- The database's line in INFO keyspace. The server knows its number.
    return (select justpg._resp_line(format('+keys=%s,expires=%s,avg_ttl=%s', c.keys, c.expiring,
                                            coalesce((1000 * c.average_seconds)::bigint, 0)))
            from justpg._key_count(db) c);
  when 'keys' then
    return justpg._resp_strings('*', (justpg._redis_find_keys(db, '', null, args[1], null)).keys, protocol);
  when 'time' then
    return (select justpg._resp_strings('*', array[(micros / 1000000)::text::bytea, (micros % 1000000)::text::bytea], protocol)
            from cast(extract(epoch from clock_timestamp()) * 1000000 as bigint) micros);
  else
  end case;

  entry := justpg._key_read(db, args[1]);
  if command = 'type' then
    return justpg._resp_line('+' || coalesce(justpg._kind_name(entry.kind), 'none'));
  elsif entry.key is null or entry.expires_at = 'infinity' then
    return justpg._resp_integer(case when entry.key is null then -2 else -1 end);
  end if;
  millis := justpg._unix_millis(entry.expires_at);
  if command in ('ttl', 'pttl') then
    millis := greatest(millis - justpg._unix_millis(clock_timestamp()), 0);
  end if;
  return justpg._resp_integer(case when command in ('ttl', 'expiretime') then (millis + 500) / 1000 else millis end);
end $$;

create or replace function justpg._redis_rename(db smallint, source bytea, destination bytea, replacing boolean)
returns boolean language plpgsql as $$
declare
  entry constant justpg._keyspace := justpg._key_lock(db, source);
begin
  if entry.key is null then
    perform justpg._refuse_as('ERR no such key');
  elsif source = destination or not replacing and (justpg._key_read(db, destination)).key is not null then
    return false;
  end if;
  perform justpg._key_delete(db, destination), justpg._key_move(entry, destination);
  return entry.kind <> 'l' or justpg._list_appeared(destination);
end $$;

create or replace function justpg._redis_write_key(command text, db smallint, args bytea[])
returns bytea language plpgsql as $$
declare
  key bytea;
  total bigint := 0;
begin
  case command
  when 'del', 'unlink' then
    foreach key in array args loop
      total := total + justpg._key_delete(db, key)::integer;
    end loop;
  when 'persist' then
    if (justpg._key_lock(db, args[1])).expires_at < 'infinity' then
      total := justpg._key_expire(db, args[1], 'infinity')::integer;
    end if;
  when 'renamenx' then
    total := justpg._redis_rename(db, args[1], args[2], false)::integer;
  when 'rename' then
    perform justpg._redis_rename(db, args[1], args[2], true);
    return justpg._resp_ok();
  when 'flushdb', 'flushall' then
    if cardinality(args) > 1 or justpg._redis_word(args[1]) not in ('sync', 'async') then
      return justpg._redis_syntax_error();
    end if;
    -- For FLUSHALL, db is -1 if the caller's databases include the cache.
    perform justpg._key_delete_all(each::smallint)
    from generate_series(case when command = 'flushdb' then db else least(db, 0) end,
                         case when command = 'flushdb' then db else 15 end) each;
    return justpg._resp_ok();
  end case;
  return justpg._resp_integer(total);
end $$;
