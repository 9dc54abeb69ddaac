create or replace function justpg._key_bytes(key text)
returns bytea language sql stable as $$
  select convert_to(justpg._valid_key('key', key), 'UTF8')
$$;

create or replace function justpg._key_bytes(keys text[])
returns bytea[] language plpgsql stable as $$
begin
  return array(select justpg._key_bytes(key) from (select unnest(justpg._valid_array('keys', keys))) given(key));
end $$;
