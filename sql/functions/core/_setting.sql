create or replace function justpg._setting(name text)
returns text language plpgsql stable as $$
begin
  return (select s.value from justpg._settings s where s.name = _setting.name);
end $$;
