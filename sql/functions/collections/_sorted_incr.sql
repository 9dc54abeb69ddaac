-- As in IEEE 754, a sum too large is infinite. PostgreSQL would refuse it.
create or replace function justpg._add_scores(score double precision, delta double precision)
returns double precision language plpgsql stable as $$
begin
  if least(abs(score), abs(delta)) > 1e290 and greatest(abs(score), abs(delta)) < 'infinity' then
    if abs(score / 2 + delta / 2) > 1.7976931348623157e308::double precision / 2 then
      return sign(score) * 'infinity';
    end if;
  elsif score + delta = 'nan' then
    perform justpg._refuse_as('ERR resulting score is not a number (NaN)', 'adding delta would make the score NaN');
  end if;
  return score + delta;
end $$;

create or replace function justpg._sorted_incr(db smallint, key bytea, name bytea, delta double precision)
returns double precision language plpgsql as $$
declare
  c constant justpg._collection := justpg._collection_lock(db, key, 'z', true);
  total constant double precision := justpg._add_scores(coalesce((justpg._member(c, name)).score, 0), delta);
  added bigint;
begin
  added := justpg._members_put(c, array[name], null, array[total]);
  return total;
end $$;
