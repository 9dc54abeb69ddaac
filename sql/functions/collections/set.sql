create or replace function justpg.set_add_many(key text, members text[], db integer default 0)
returns bigint language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._members_put(justpg._named_lock(db, key, 'e', true), justpg._all_as_bytes('members', members), null, null);
end $$;

create or replace function justpg.set_add(key text, member text, db integer default 0)
returns boolean language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._members_put(justpg._named_lock(db, key, 'e', true), array[justpg._as_bytes('member', member)], null, null) = 1;
end $$;

create or replace function justpg.set_remove(key text, member text, db integer default 0)
returns boolean language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._members_remove(justpg._valid_db(db), justpg._key_bytes(key), 'e', array[justpg._as_bytes('member', member)]) = 1;
end $$;

create or replace function justpg.set_contains(key text, member text, db integer default 0)
returns boolean language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
  return (justpg._named_member(db, key, 'e', justpg._as_bytes('member', member))).place is not null;
end $$;

create or replace function justpg.set_members(key text, db integer default 0)
returns setof text language plpgsql stable security definer set search_path = pg_catalog, pg_temp as $$
begin
  return query select justpg._as_text(m.name) from justpg._members_in_order(justpg._named_read(db, key, 'e'), 0, null, false) m;
end $$;

create or replace function justpg.set_pop(key text, db integer default 0)
returns text language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return justpg._as_text((justpg._set_pop(justpg._valid_db(db), justpg._key_bytes(key), 1))[1]);
end $$;

comment on function justpg.set_add is 'Adds member to the set at key, and says whether it is new.';
comment on function justpg.set_add_many is 'set_add for each member. Returns how many are new.';
comment on function justpg.set_remove is 'Removes member, and says whether it was there.';
comment on function justpg.set_contains is 'Whether member is in the set.';
comment on function justpg.set_members is 'Every member of the set. Combine sets with UNION, INTERSECT and EXCEPT.';
comment on function justpg.set_pop is 'Removes a member at random and returns it, or NULL if the set is empty.';
