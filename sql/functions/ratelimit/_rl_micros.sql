create or replace function justpg._rl_micros(moment timestamptz) returns bigint
language sql stable as $$
  select (date_part('epoch', moment) * 1000000)::bigint
$$;

create or replace function justpg._rl_micros(duration interval) returns bigint
language sql immutable as $$
  select (date_part('epoch', duration) * 1000000)::bigint
$$;
