-- '' sorts before every label and '\xff' after, so they put a bound before or after all of a score's members.
create or replace function justpg._scores_between(low double precision, high double precision,
                                                  low_open boolean default false, high_open boolean default false)
returns justpg._score_range language sql immutable as $$
  select row(low, case when low_open then E'\\xff' else '' end::bytea, high, case when high_open then '' else E'\\xff' end::bytea)::justpg._score_range
$$;

create or replace function justpg._sorted_range(c justpg._collection, r justpg._score_range, skip bigint, take bigint, backwards boolean)
returns table (place bigint, name bytea, score double precision)
language plpgsql stable set enable_sort = off set enable_bitmapscan = off as $$
begin
  if backwards then
    return query
      select m.place, justpg._member_name(m.label, m.long_name), m.score from justpg._members m
      where {{ template "functions/collections/in_score_range.sql" }}
      order by m.score desc, m.label desc offset skip limit take;
  else
    return query
      select m.place, justpg._member_name(m.label, m.long_name), m.score from justpg._members m
      where {{ template "functions/collections/in_score_range.sql" }}
      order by m.score, m.label offset skip limit take;
  end if;
end $$;

create or replace function justpg._sorted_count(c justpg._collection, r justpg._score_range)
returns bigint language plpgsql stable set enable_bitmapscan = off as $$
begin
  return (select count(*) from justpg._members m where {{ template "functions/collections/in_score_range.sql" }});
end $$;

-- Reads from the nearer end.
create or replace function justpg._sorted_by_rank(c justpg._collection, start bigint, stop bigint, backwards boolean)
returns table (place bigint, name bytea, score double precision) language plpgsql stable as $$
declare
  skip constant bigint := justpg._first_index(c.size, start);
  take constant bigint := justpg._index_count(c.size, start, stop);
  everything constant justpg._score_range := justpg._scores_between('-infinity', 'infinity');
begin
  if skip <= c.size - skip - take then
    return query select * from justpg._sorted_range(c, everything, skip, take, backwards);
  else
    return query select m.place, m.name, m.score
                 from justpg._sorted_range(c, everything, c.size - skip - take, take, not backwards) with ordinality m
                 order by m.ordinality desc;
  end if;
end $$;

create or replace function justpg._sorted_rank(c justpg._collection, member justpg._members, backwards boolean)
returns bigint language sql stable as $$
  select case when member.label is null then null
              when backwards then justpg._sorted_count(c, row(member.score, member.label, 'infinity', E'\\xff')) - 1
              else justpg._sorted_count(c, row('-infinity', '', member.score, member.label)) end
$$;
