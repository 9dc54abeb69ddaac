create or replace function justpg._kind_name(kind "char")
returns text language sql immutable as $$
  select case kind when 's' then 'string' when 'h' then 'hash' when 'l' then 'list' when 'e' then 'set' when 'z' then 'zset' end
$$;

create or replace function justpg._refuse_kind(kind "char", wanted "char")
returns boolean language plpgsql stable as $$
begin
  return justpg._refuse_as('WRONGTYPE Operation against a key holding the wrong kind of value',
                           format('key holds a %s, not a %s', justpg._kind_name(kind), justpg._kind_name(wanted)));
end $$;

-- The value of a key that must be a string or missing.
create or replace function justpg._string_of(kind "char", value bytea)
returns bytea language sql stable as $$
  select case when kind = 's' then value when kind is null then null when justpg._refuse_kind(kind, 's') then null end
$$;
