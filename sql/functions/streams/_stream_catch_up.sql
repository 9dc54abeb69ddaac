-- _stream_number for a reader, which gives up after half a second. If its own lock_timeout is shorter, that fails it as usual.
create or replace function justpg._stream_number_briefly(name text, batch integer, own_timeout text) returns integer
language plpgsql set lock_timeout = '500ms' as $$
declare
  impatient constant boolean := own_timeout::interval between '1ms' and '499ms';
  numbered integer;
begin
  if impatient then
    own_timeout := set_config('lock_timeout', own_timeout, true);
  end if;
  numbered := justpg._stream_number(name, batch);
  if numbered = 0 then
    raise no_data_found; -- Another reader did it. Rolling the block back frees the lock at once.
  end if;
  return numbered;
exception when no_data_found or lock_not_available or deadlock_detected or serialization_failure then
  if impatient and sqlstate = '55P03' then
    raise;
  end if;
  return 0;
end $$;

-- Numbers entries for a reader that wants `count` of them after `after`, if it would otherwise get fewer.
-- A reader that cannot do so reads what has been numbered, which never has a gap.
create or replace function justpg._stream_catch_up(name text, after bigint, count integer) returns integer
language plpgsql as $$
begin
  if not exists (select from justpg._stream_unnumbered(name))
    or current_setting('transaction_read_only')::boolean
    or exists (select from justpg._stream_entries e where e.stream = name and e.seq > after offset count - 1)
  then
    return 0;
  end if;
  return justpg._stream_number_briefly(name, greatest(count, 1000), current_setting('lock_timeout'));
end $$;
