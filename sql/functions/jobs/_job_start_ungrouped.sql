create or replace function justpg._job_start_ungrouped(queue text, wanted integer, lease interval)
returns setof justpg._leased_job language plpgsql as $$
declare
  taken record;
begin
  while wanted > 0 loop
    taken := justpg._job_take(queue, '', wanted);
    if taken.places <> '{}' then
      return query select * from justpg._job_start(taken.places, lease);
      wanted := wanted - cardinality(taken.places);
    end if;
    exit when not taken.passed_over;
  end loop;
end $$;
