create or replace function justpg.configure(name text, value text)
returns void language plpgsql set search_path = pg_catalog, pg_temp as $$
declare
  setting justpg._settings;
  positive boolean;
begin
  name := lower(btrim(justpg._required('name', name) collate "C", E' \t\r\n'));
  value := btrim(justpg._required('value', value), E' \t\r\n');
  select * into setting from justpg._settings s where s.name = configure.name collate "C";
  if not found then
    raise exception 'justpg: there is no setting named "%"', name
      using errcode = '22023', hint = 'The view justpg.settings lists them.';
  end if;

  begin
    positive := case setting.type when 'size' then pg_size_bytes(value) > 0
                                  when 'integer' then value::integer > 0
                                  else justpg._valid_duration(name, value::interval) is not null end;
  exception when data_exception then
    positive := false;
  end;
  if not positive then
    raise exception 'justpg: % must be a positive %, such as "%", not "%"', name, setting.type, setting.value, value
      using errcode = '22023';
  end if;

  update justpg._settings s set value = configure.value where s.name = setting.name;
end $$;

comment on function justpg.configure is
  'Changes a setting for the whole database. The view settings lists them. Only justpg''s owner may call it.';

create or replace view justpg.settings as
  select name, value, description from justpg._settings;

comment on view justpg.settings is 'Each setting that configure can change, with its current value.';
