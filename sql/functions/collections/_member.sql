-- What a member is indexed by. A name too long for an index gives its start and its hash.
create or replace function justpg._member_label(collection bigint, name bytea)
returns bytea language sql immutable as $$
  select int8send(collection) || case when length(name) <= 512 then name else substr(name, 1, 512) || sha256(name) end
$$;

create or replace function justpg._member_name(label bytea, long_name bytea)
returns bytea language sql immutable as $$
  select coalesce(long_name, substr(label, 9))
$$;

-- A list's members have no name, and only a sorted set's have a score.
create or replace function justpg._member_row(c justpg._collection, place bigint, name bytea, value bytea, score double precision)
returns justpg._members language sql immutable as $$
  select row(c.id, place, case when score is not null then c.id end, score, c.db, justpg._member_label(c.id, name),
             case when length(name) > 512 then name end, value)::justpg._members
$$;

create or replace function justpg._member(c justpg._collection, name bytea)
returns justpg._members language plpgsql stable as $$
declare
  wanted constant bytea := justpg._member_label(c.id, justpg._valid_value('member', name));
  member justpg._members;
begin
  select * into member from justpg._members m where m.label = wanted and m.db = c.db;
  return member;
end $$;

-- The same from the collection's key, without reading its size.
create or replace function justpg._member(db smallint, key bytea, kind "char", name bytea)
returns justpg._members language plpgsql stable as $$
declare
  entry constant justpg._keyspace := justpg._key_read(db, key);
begin
  if entry.kind <> kind then
    perform justpg._refuse_kind(entry.kind, kind);
  end if;
  return justpg._member(row(db, key, entry.collection, null, null, null, null), name);
end $$;
