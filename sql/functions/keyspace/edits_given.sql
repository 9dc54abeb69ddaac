as e (db, key, value, expires_at, sweep_at)
select _key_edit.db, given.key, given.value, given.expiry, given.expiry
from (select unnest(keys), unnest(contents), unnest(expiries)) given(key, value, expiry)
on conflict (key, db) do update
set value = coalesce(excluded.value, e.value), expires_at = excluded.expires_at, sweep_at = least(e.sweep_at, excluded.sweep_at),
    padding = null
{{- /* The rest of _key_edit's statement. It never inserts: unlike a join, an upsert cannot be planned as a scan. */ -}}
