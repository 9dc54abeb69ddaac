\set n random(0, :keys - 1)
select justpg.cache_get('key-' || :n);
