create or replace function justpg._key_incr(db smallint, key bytea, delta bigint, expires_at timestamptz)
returns bigint language plpgsql as $$
declare
  entry justpg._keyspace;
  digits text;
  total numeric;
begin
  loop
    entry := justpg._key_lock(db, key);
    exit when entry.key is not null;
    if justpg._key_add(db, key, convert_to(delta::text, 'UTF8'), expires_at, null) then
      return delta;
    end if;
  end loop;

  digits := encode(substr(entry.value, 1, 21), 'escape');
  if entry.kind <> 's' or digits !~ '^(0|-?[1-9][0-9]{0,18})$' then
    raise exception 'justpg: the value at key is not an integer' using errcode = '22023';
  end if;
  total := digits::numeric + delta;
  if total not between -9223372036854775808 and 9223372036854775807 then
    raise exception 'justpg: adding delta would overflow a 64-bit integer' using errcode = '22023';
  end if;
  update justpg._keyspace k set value = convert_to(total::text, 'UTF8')
  where k.key = _key_incr.key and k.db = _key_incr.db;
  return total;
end $$;
