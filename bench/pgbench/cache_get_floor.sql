\set n random(0, :keys - 1)
select recipe_get('key-' || :n);
