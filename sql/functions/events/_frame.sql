create or replace function justpg._frame(content bytea)
returns bytea language sql immutable as $$
  select int4send(length(content)) || content
$$;
