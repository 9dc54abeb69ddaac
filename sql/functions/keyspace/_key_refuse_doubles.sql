-- Follows an upsert under a kept snapshot. That still shows a row which another transaction has since removed,
-- and reads could return it in place of the new one.
create or replace function justpg._key_refuse_doubles(db smallint, keys bytea[])
returns void language plpgsql as $$
declare
  wanted bytea;
  live bigint;
begin
  foreach wanted in array keys loop
    if db < 0 then
      select count(*) into live from justpg._live_cache e where e.key = wanted;
    else
      select count(*) into live from justpg._live_durable e where e.key = wanted and e.db = _key_refuse_doubles.db;
    end if;
    if live > 1 then
      raise exception 'justpg: could not serialize access, as the key was removed after this transaction began' using errcode = '40001';
    end if;
  end loop;
end $$;
