create or replace function justpg._valid_score(name text, score double precision)
returns double precision language sql immutable as $$
  select case when score <> 'nan' then score
              else justpg._refuse('22023', name || ' must be a number, not NaN', justpg._required(name, score)) end
$$;

create or replace function justpg._valid_scores(min double precision, max double precision)
returns justpg._score_range language sql immutable as $$
  select justpg._scores_between(justpg._valid_score('min', min), justpg._valid_score('max', max))
$$;

create or replace function justpg.sorted_set_add(key text, member text, score double precision, db integer default 0)
returns boolean language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._members_put(justpg._named_lock(db, key, 'z', true), array[justpg._as_bytes('member', member)], null,
                             array[justpg._valid_score('score', score)]) = 1;
end $$;

create or replace function justpg.sorted_set_add_many(key text, members text[], scores double precision[], db integer default 0)
returns bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  scores := array(select justpg._valid_score('an entry of scores', score)
                  from unnest(justpg._valid_array('scores', scores, cardinality(members))) score);
  return justpg._members_put(justpg._named_lock(db, key, 'z', true), justpg._all_as_bytes('members', members), null, scores);
end $$;

create or replace function justpg.sorted_set_incr(key text, member text, delta double precision default 1, db integer default 0)
returns double precision language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._sorted_incr(justpg._valid_db(db), justpg._key_bytes(key), justpg._as_bytes('member', member),
                             justpg._valid_score('delta', delta));
end $$;

create or replace function justpg.sorted_set_remove(key text, member text, db integer default 0)
returns boolean language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._members_remove(justpg._valid_db(db), justpg._key_bytes(key), 'z', array[justpg._as_bytes('member', member)]) = 1;
end $$;

create or replace function justpg.sorted_set_remove_by_score(key text, min double precision, max double precision, db integer default 0)
returns bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  c constant justpg._collection := justpg._named_lock(db, key, 'z', false);
begin
  return justpg._members_delete(c, array(select m.place from justpg._sorted_range(c, justpg._valid_scores(min, max), 0, null, false) m));
end $$;

create or replace function justpg.sorted_set_pop(key text, count bigint default 1, descending boolean default false, db integer default 0)
returns table (member text, score double precision) language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return query select justpg._as_text(unnest(popped.names)), unnest(popped.scores)
               from justpg._sorted_pop(justpg._valid_db(db), justpg._key_bytes(key), justpg._valid_count('count', count),
                                       justpg._required('descending', descending)) popped;
end $$;

create or replace function justpg.sorted_set_score(key text, member text, db integer default 0)
returns double precision language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
  return (justpg._named_member(db, key, 'z', justpg._as_bytes('member', member))).score;
end $$;

create or replace function justpg.sorted_set_rank(key text, member text, descending boolean default false, db integer default 0)
returns bigint language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
  c constant justpg._collection := justpg._named_read(db, key, 'z');
  found_member constant justpg._members := justpg._member(c, justpg._as_bytes('member', member));
begin
  descending := justpg._required('descending', descending);
  return justpg._sorted_rank(c, found_member, descending);
end $$;

create or replace function justpg.sorted_set_count(
  key text, min double precision default '-infinity', max double precision default 'infinity', db integer default 0)
returns bigint language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
declare
  c constant justpg._collection := justpg._named_read(db, key, 'z');
begin
  return case when min = '-infinity' and max = 'infinity' then c.size else justpg._sorted_count(c, justpg._valid_scores(min, max)) end;
end $$;

create or replace function justpg.sorted_set_range(
  key text, start bigint default 0, stop bigint default -1, descending boolean default false, db integer default 0)
returns table (member text, score double precision) language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
  return query select justpg._as_text(m.name), m.score
               from justpg._sorted_by_rank(justpg._named_read(db, key, 'z'), justpg._required('start', start),
                                           justpg._required('stop', stop), justpg._required('descending', descending)) m;
end $$;

create or replace function justpg.sorted_set_range_by_score(
  key text, min double precision default '-infinity', max double precision default 'infinity',
  count bigint default null, skip bigint default 0, descending boolean default false, db integer default 0)
returns table (member text, score double precision) language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
  return query select justpg._as_text(m.name), m.score
               from justpg._sorted_range(justpg._named_read(db, key, 'z'), justpg._valid_scores(min, max), justpg._valid_count('skip', skip),
                                         case when count is not null then justpg._valid_count('count', count) end,
                                         justpg._required('descending', descending)) m;
end $$;

create or replace function justpg.sorted_set_top(key text, count bigint default 10, db integer default 0)
returns table (member text, score double precision) language sql stable as $$
  select * from justpg.sorted_set_range_by_score(key, count => count, descending => true, db => db)
$$;

comment on function justpg.sorted_set_add is 'Gives member a score in the sorted set at key, and says whether the member is new.';
comment on function justpg.sorted_set_add_many is 'Gives each member the score in the same position. Returns how many are new.';
comment on function justpg.sorted_set_incr is 'Adds delta to a member''s score and returns the sum. A missing member counts from 0.';
comment on function justpg.sorted_set_remove is 'Removes member, and says whether it was there.';
comment on function justpg.sorted_set_remove_by_score is 'Removes the members with scores from min to max, and returns how many.';
comment on function justpg.sorted_set_pop is 'Removes and returns the count lowest members, or the highest if descending.';
comment on function justpg.sorted_set_score is 'A member''s score, or NULL.';
comment on function justpg.sorted_set_rank is 'How many members come before this one, or NULL if it is missing. Its time grows with the answer.';
comment on function justpg.sorted_set_count is 'How many members have scores from min to max.';
comment on function justpg.sorted_set_range is
  'The members from rank start to rank stop, both included. 0 is the first and -1 the last. Equal scores are ordered by the members'' bytes.';
comment on function justpg.sorted_set_top is 'The count members with the highest scores, highest first.';
comment on function justpg.sorted_set_range_by_score is 'The members with scores from min to max: at most count of them, after the first skip.';
