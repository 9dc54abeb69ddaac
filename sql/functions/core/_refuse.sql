-- These raise from inside an expression, and return the value's type so that a CASE can hold them.
-- They are immutable so that the checks built on them stay cheap, inlined expressions.
create or replace function justpg._refuse(code text, problem text, value anyelement)
returns anyelement language plpgsql immutable as $$
begin
  if code is not null then
    raise exception using errcode = code, message = 'justpg: ' || problem;
  end if;
  return value;
end $$;

-- One call for both of a check's failures, as each call in an expression is looked up again in every transaction.
create or replace function justpg._refuse_value(name text, rule text, value anyelement)
returns anyelement language plpgsql immutable as $$
begin
  return justpg._refuse('22023', name || ' must ' || rule, justpg._required(name, value));
end $$;

create or replace function justpg._refuse_size(name text, size bigint, maximum bigint, unit text, value anyelement)
returns anyelement language plpgsql immutable as $$
begin
  return justpg._refuse('54000', format('%s has %s %s; the limit is %s', name, size, unit, maximum),
                        justpg._required(name, value));
end $$;
