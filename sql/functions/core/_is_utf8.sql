-- A database keeps its encoding, so this may be immutable: the planner then drops the branch that is not taken.
create or replace function justpg._is_utf8()
returns boolean language sql immutable as $$
  select getdatabaseencoding() = 'UTF8'
$$;
