\set n random(0, :keys - 1)
select value from recipe_cache where key = 'key-' || :n and expires_at > now();
