-- The rest of the name of each of justpg's functions that starts with prefix.
create or replace function justpg._functions_named(prefix text)
returns text[] language plpgsql stable as $$
begin
  return array(select substr(proname, length(prefix) + 1) from pg_proc
               where proname >= prefix::name and proname < (prefix || '~')::name
                 and pronamespace = 'justpg'::regnamespace
               order by proname);
end $$;
