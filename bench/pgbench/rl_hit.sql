\set n random(0, :keys - 1)
select allowed from justpg.rl_hit('key-' || :n, 100000000, '1 hour');
