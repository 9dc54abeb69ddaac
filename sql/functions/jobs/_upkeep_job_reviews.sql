-- Runs the reviews of queues that nobody is leasing from.
create or replace function justpg._upkeep_job_reviews(batch integer)
returns integer language plpgsql set enable_bitmapscan = off set enable_sort = off set jit = off as $$
declare
  handled integer := 0;
  reviewed text := '';
begin
  while handled < batch loop
    reviewed := (select r.queue from justpg._job_reviews r where r.queue > reviewed order by r.queue limit 1);
    exit when reviewed is null;
    handled := handled + justpg._job_run_reviews(reviewed, '-infinity', batch - handled);
  end loop;
  return handled;
end $$;
