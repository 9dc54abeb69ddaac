-- -1 is the cache. Its loaders' claims, in -2, are out of reach.
create or replace function justpg._valid_db(db integer)
returns smallint language sql immutable as $$
  select justpg._in_range('db', db, -1, 15)::smallint
$$;
