\set n random(0, :keys - 1)
insert into recipe_cache values ('key-' || :n, '{"name":"xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"}', now() + interval '1 hour')
on conflict (key) do update set value = excluded.value, expires_at = excluded.expires_at;
