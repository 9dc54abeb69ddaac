create or replace function justpg._maintain_tasks()
returns text[] language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
  return array(select substr(proname, 9) from pg_proc
               where proname >= '_upkeep_' and proname < '_upkeep`' and pronamespace = 'justpg'::regnamespace
               order by proname);
end $$;

-- Runs one batch of a task, and says whether there is more to do.
create or replace function justpg._maintain_step(task text)
returns boolean language plpgsql security definer set search_path = pg_catalog, pg_temp set lock_timeout = '1s' as $$
declare
  batch constant integer := 1000;
  handled integer;
begin
  if not pg_try_advisory_xact_lock(justpg._lock_class('upkeep'), hashtext(task)) then
    return false;
  end if;
  execute format('select justpg.%I($1)', '_upkeep_' || task) into handled using batch;
  return handled >= batch;
exception when others then
  raise warning 'justpg: upkeep task % failed: %', task, sqlerrm;
  return false;
end $$;

create or replace procedure justpg.maintain(time_limit interval default '50 seconds')
language plpgsql as $$
declare
  deadline constant timestamptz := pg_catalog.clock_timestamp() + time_limit;
  tasks text[] := justpg._maintain_tasks();
  task text;
begin
  commit;
  set transaction isolation level read committed;
  -- Tasks take turns, so that one with a long backlog does not hold up the others.
  loop
    foreach task in array tasks loop
      if not justpg._maintain_step(task) then
        tasks := pg_catalog.array_remove(tasks, task);
      end if;
      commit and chain;
    end loop;
    exit when tasks = '{}' or pg_catalog.clock_timestamp() >= deadline;
  end loop;
end $$;

comment on procedure justpg.maintain is
  'Does all upkeep that is due, in short transactions that wait for nobody, until it is done or time_limit has passed. Call it outside a transaction.';
