create or replace function justpg._hash_incr(db smallint, key bytea, field bytea, delta bigint)
returns bigint language plpgsql as $$
declare
  c constant justpg._collection := justpg._collection_lock(db, key, 'h', true);
  total constant bigint := justpg._add_integer(coalesce((justpg._member(c, field)).value, '0'), delta, 'ERR hash value is not an integer');
  added bigint;
begin
  added := justpg._members_put(c, array[field], array[convert_to(total::text, 'UTF8')], null);
  return total;
end $$;
