create or replace function justpg._job_start_ungrouped(queue text, wanted integer, lease interval, ahead boolean)
returns setof justpg._leased_job language plpgsql as $$
declare
  taken record;
begin
  while wanted > 0 loop
    taken := justpg._job_take(queue, '', wanted, ahead);
    if taken.places <> '{}' then
      return query select * from justpg._job_start(taken.places, lease, ahead);
      wanted := wanted - cardinality(taken.places);
    end if;
    exit when not taken.passed_over;
  end loop;
end $$;
