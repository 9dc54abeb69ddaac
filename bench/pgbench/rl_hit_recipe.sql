\set n random(0, :keys - 1)
insert into recipe_limits as l values ('key-' || :n, 1, now() + interval '1 hour')
on conflict (key) do update set count = case when l.expires_at > now() then l.count + 1 else 1 end,
  expires_at = case when l.expires_at > now() then l.expires_at else excluded.expires_at end
returning count <= 100000000;
