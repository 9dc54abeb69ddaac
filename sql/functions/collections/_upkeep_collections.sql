-- Keys also go by expiry, eviction and invalidation, which know nothing of collections.
create or replace function justpg._discard_collection()
returns trigger language plpgsql as $$
begin
  insert into justpg._discarded_collections (id, db) values (old.collection, old.db);
  return null;
end $$;

do $$
begin
  -- Replacing the trigger would lock the keys in every upgrade, after _lock_for_upgrade has taken its locks.
  if not justpg._is_distributed()
     and not exists (select from pg_trigger where tgrelid = 'justpg._keyspace'::regclass and tgname = '_discard_collection') then
    create trigger _discard_collection after delete on justpg._keyspace
    for each row when (old.collection is not null) execute function justpg._discard_collection();
  end if;
end $$;

create or replace function justpg._upkeep_collections(batch integer)
returns integer language plpgsql set enable_sort = off set enable_bitmapscan = off as $$
declare
  gone justpg._discarded_collections;
  removed integer;
  handled integer := 0;
begin
  for gone in select * from justpg._discarded_collections order by id limit batch for update skip locked loop
    delete from justpg._members m
    where m.collection = gone.id and m.db = gone.db
      and m.place <= (select max(place) from (select f.place from justpg._members f
                                              where f.collection = gone.id and f.db = gone.db
                                              order by f.place limit batch) first);
    get diagnostics removed = row_count;
    if removed < batch then
      delete from justpg._collections t where t.id = gone.id and t.db = gone.db;
      delete from justpg._discarded_collections d where d.id = gone.id;
    end if;
    handled := handled + removed + 1;
    exit when handled >= batch;
  end loop;
  return handled;
end $$;
