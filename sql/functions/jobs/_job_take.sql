-- Locks up to `wanted` jobs of one group, or of no group, that are free to start.
create or replace function justpg._job_take(queue text, group_key text, wanted integer)
returns tid[] language plpgsql as $$
declare
  picked record;
  places tid[];
begin
  loop
    picked := justpg._job_pick(queue, group_key, wanted, null);
    if not picked.keyed then
      return picked.places;
    end if;
    places := justpg._job_claim_keys(picked.places);
    -- Jobs that had to wait have left the line, so trying again makes progress.
    if places <> '{}' then
      return places;
    end if;
  end loop;
end $$;
