-- The first half of a two-integer advisory lock, which keeps justpg's locks apart from an application's.
create or replace function justpg._lock_class(purpose text)
returns integer language sql immutable as $$
  select hashtext('justpg:' || purpose)
$$;
