select distinct on (given.key) _key_set.db, justpg._valid_key('key', given.key), justpg._valid_value('value', given.value),
       given.expiry, given.expiry, now
from (select unnest(keys), unnest(contents), unnest(expiries), generate_series(1, cardinality(keys))) given(key, value, expiry, n)
order by given.key, given.n desc
{{- /* The rows that _key_set stores, in the order that it must lock them. */ -}}
