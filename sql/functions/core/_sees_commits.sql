-- Whether each statement sees all that committed before it.
create or replace function justpg._sees_commits()
returns boolean language sql stable as $$
  select current_setting('transaction_isolation') in ('read committed', 'read uncommitted')
$$;
