create or replace function justpg._job_priority(priority integer)
returns integer language sql immutable as $$
  select justpg._in_range('priority', priority, -1000000000, 1000000000)::integer
$$;

create or replace function justpg._job_max_attempts(max_attempts integer)
returns integer language sql immutable as $$
  select justpg._in_range('max_attempts', max_attempts, 1, 2147483647)::integer
$$;

create or replace function justpg._valid_time(name text, value timestamptz)
returns timestamptz language sql immutable as $$
  select case when isfinite(value) then value
              else justpg._refuse('22023', name || ' must be a finite time', justpg._required(name, value)) end
$$;

create or replace function justpg._valid_delay(name text, value interval)
returns interval language sql immutable as $$
  select case when value between interval '0' and interval '1000 years' then value
              else justpg._refuse('22023', name || ' must be between zero and 1000 years', justpg._required(name, value)) end
$$;

-- One of a few words, in any letter case.
create or replace function justpg._valid_choice(name text, value text, choices text[])
returns text language plpgsql immutable as $$
declare
  tidy constant text := lower(btrim(justpg._required(name, value), e' \t\r\n') collate "C");
begin
  if tidy <> all(choices) then
    raise exception 'justpg: % is %, but must be one of: %', name, quote_literal(left(value, 40)),
      array_to_string(choices, ', ') using errcode = '22023';
  end if;
  return tidy;
end $$;

-- An array that may be left out, but otherwise has one entry a job.
create or replace function justpg._job_options(name text, value anyarray, size integer)
returns anyarray language sql immutable as $$
  select case when value is not null then justpg._valid_array(name, value, size) end
$$;

-- Checks the ids and tokens of a `_many` call, and returns how many there are.
create or replace function justpg._job_count_leases(ids bigint[], tokens bigint[])
returns integer language plpgsql immutable as $$
declare
  size constant integer := cardinality(justpg._valid_array('ids', ids));
begin
  if array_position(ids, null) is not null then
    raise exception 'justpg: id must not be null' using errcode = '22004';
  elsif array_position(justpg._valid_array('tokens', tokens, size), null) is not null then
    raise exception 'justpg: token must not be null' using errcode = '22004';
  end if;
  return size;
end $$;
