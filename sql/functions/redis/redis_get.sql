create or replace function justpg.redis_get(keys bytea[], db integer)
returns setof bytea language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
begin
  -- The kind comes first in the same column, which costs less than a join to return two.
  if db = -1 then
    return query select (select case when e.kind = 's' then 's'::bytea || e.value else '-' end
                         from justpg._live_entries(keys) e where e.key = wanted.key)
                 from (select unnest(justpg._valid_array('keys', keys))) wanted(key);
  else
    return query select (select case when e.kind = 's' then 's'::bytea || e.value else '-' end
                         from justpg._live_durable e where e.key = wanted.key and e.db = justpg._valid_db(db))
                 from (select unnest(justpg._valid_array('keys', keys))) wanted(key);
  end if;
end $$;

comment on function justpg.redis_get is
  'Only for justpg serve --redis, and may change in any release. Many GETs. One row for each key: "s" and then its value, "-" if it is not a string, or NULL.';
