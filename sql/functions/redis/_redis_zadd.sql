create or replace function justpg._redis_zadd(db smallint, args bytea[], protocol integer)
returns bytea language plpgsql as $$
declare
  first integer := 2;
  options text[] := '{}';
  names bytea[];
  scores double precision[] := '{}';
  c justpg._collection;
  previous double precision;
  score double precision;
  applied boolean;
  total bigint := 0;
begin
  while justpg._redis_word(args[first]) in ('nx', 'xx', 'gt', 'lt', 'ch', 'incr') loop
    options := array_append(options, justpg._redis_word(args[first]));
    first := first + 1;
  end loop;
  if first > cardinality(args) or (cardinality(args) - first) % 2 = 0 then
    return justpg._redis_syntax_error();
  elsif options @> '{nx,xx}' then
    return justpg._resp_line('-ERR XX and NX options at the same time are not compatible');
  elsif options @> '{nx,gt}' or options @> '{nx,lt}' or options @> '{gt,lt}' then
    return justpg._resp_line('-ERR GT, LT, and/or NX options at the same time are not compatible');
  elsif 'incr' = any (options) and cardinality(args) > first + 1 then
    return justpg._resp_line('-ERR INCR option supports a single increment-element pair');
  end if;
  names := justpg._redis_every(args, first + 1, 2);
  for n in first .. cardinality(args) by 2 loop
    scores := array_append(scores, justpg._redis_score(args[n]));
  end loop;

  if first = 2 then
    total := justpg._members_put(justpg._collection_lock(db, args[1], 'z', true), names, null, scores);
    return justpg._resp_integer(total);
  end if;

  for n in 1 .. cardinality(names) loop
    c := justpg._collection_lock(db, args[1], 'z', 'xx' <> all (options));
    previous := (justpg._member(c, names[n])).score;
    applied := case when previous is null then 'xx' else 'nx' end <> all (options);
    continue when not applied;
    score := case when 'incr' = any (options) then justpg._add_scores(coalesce(previous, 0), scores[n]) else scores[n] end;
    applied := previous is null or not ('gt' = any (options) and score <= previous or 'lt' = any (options) and score >= previous);
    if applied and score is distinct from previous then
      total := total + greatest(justpg._members_put(c, array[names[n]], null, array[score]), ('ch' = any (options))::integer);
    end if;
  end loop;
  return case when 'incr' = any (options) then justpg._resp_score(case when applied then score end, protocol)
              else justpg._resp_integer(total) end;
end $$;
