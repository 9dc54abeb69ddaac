-- One answer for each call, in order: whether it was the one that changed its job.
create or replace function justpg._job_answers(ids bigint[], tokens bigint[], changed bigint[])
returns setof boolean language plpgsql as $$
begin
  if cardinality(changed) = cardinality(ids) then
    return query select true from generate_series(1, cardinality(ids));
  else
    -- Tokens only rise, so of two calls for one job only the one with the higher can have held it.
    return query
    select c.id in (select unnest(changed)) and row_number() over (partition by c.id order by c.token desc, c.place) = 1
    from unnest(ids, tokens) with ordinality c (id, token, place)
    order by c.place;
  end if;
end $$;
