create or replace function justpg._key_bytes(key text)
returns bytea language sql stable as $$
  select convert_to(justpg._valid_key('key', key), 'UTF8')
$$;
