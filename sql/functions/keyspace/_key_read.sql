create or replace view justpg._live_durable as
  select * from justpg._durable_keys where expires_at > clock_timestamp();

create or replace view justpg._live_keys as
  select db, key, kind, value, expires_at, collection from justpg._live_cache
  union all
  select db, key, kind, value, expires_at, collection from justpg._live_durable;

-- A key's row, or NULL. A statement for each durability spares each the other's start-up.
create or replace function justpg._key_read(db smallint, key bytea)
returns justpg._keyspace language plpgsql stable as $$
declare
  wanted constant bytea := justpg._valid_key('key', key);
  entry justpg._keyspace;
begin
  if db < 0 then
    select * into entry from justpg._live_cache e where e.key = wanted;
  else
    select * into entry from justpg._live_durable e where e.key = wanted and e.db = _key_read.db;
  end if;
  return entry;
end $$;

create or replace function justpg._string_read(db smallint, key bytea)
returns bytea language plpgsql stable as $$
declare
  entry constant justpg._keyspace := justpg._key_read(db, key);
begin
  return justpg._string_of(entry.kind, entry.value);
end $$;
