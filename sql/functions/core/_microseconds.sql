-- Since 1970.
create or replace function justpg._microseconds(moment timestamptz)
returns bigint language sql stable as $$
  select (date_part('epoch', moment) * 1e6)::bigint
$$;

create or replace function justpg._microseconds(duration interval)
returns bigint language sql immutable as $$
  select (date_part('epoch', duration) * 1e6)::bigint
$$;
