-- SET and GETEX, which share their options.
create or replace function justpg._redis_set(command text, db smallint, args bytea[], protocol integer)
returns bytea language plpgsql as $$
declare
  setting constant boolean := command = 'set';
  n integer := case when setting then 3 else 2 end;
  word text;
  condition text;
  getting boolean := not setting;
  unit text;
  amount bytea;
  expiry timestamptz := 'infinity';
  entry justpg._keyspace;
  previous bytea;
  done boolean;
begin
  while n <= cardinality(args) loop
    word := justpg._redis_word(args[n]);
    if setting and word in ('nx', 'xx') and word = coalesce(condition, word) then
      condition := word;
    elsif setting and word = 'get' then
      getting := true;
    elsif word <> coalesce(unit, word) then
      return justpg._redis_syntax_error();
    elsif word = (case when setting then 'keepttl' else 'persist' end) then
      unit := word;
    elsif word in ('ex', 'px', 'exat', 'pxat') and n < cardinality(args) then
      unit := word;
      n := n + 1;
      amount := args[n];
    else
      return justpg._redis_syntax_error();
    end if;
    n := n + 1;
  end loop;

  if getting or condition is not null or unit = 'keepttl' then
    entry := justpg._key_lock(db, args[1]);
  end if;
  if not setting and justpg._string_of(entry.kind, entry.value) is null then
    return justpg._resp_null(protocol);
  end if;
  if amount is not null then
    expiry := justpg._redis_expiry(command, unit, amount, true);
  elsif unit = 'keepttl' then
    expiry := coalesce(entry.expires_at, 'infinity');
  end if;
  if getting then
    previous := justpg._string_of(entry.kind, entry.value);
  end if;

  if not setting then
    done := unit is null or justpg._redis_expire_at(db, args[1], expiry);
  elsif condition is null or (condition = 'nx') = (entry.key is null) then
    done := justpg._key_set(db, args[1:1], args[2:2], array[expiry]);
  end if;
  return case when done and not getting then justpg._resp_ok() else justpg._resp_string(previous, protocol) end;
end $$;
