-- Locks up to `wanted` jobs of one group, or of no group, that are free to start.
-- passed_over says that some had to wait for their unique key instead, so that more may lie behind.
create or replace function justpg._job_take(
  queue text, group_key text, wanted integer, ahead boolean default false, out places tid[], out passed_over boolean
) language plpgsql as $$
declare
  picked record;
begin
  loop
    picked := justpg._job_pick(queue, group_key, wanted, null, ahead);
    places := case when picked.keyed then justpg._job_claim_keys(picked.places) else picked.places end;
    passed_over := cardinality(places) < cardinality(picked.places);
    exit when places <> '{}' or not passed_over;
  end loop;
end $$;
