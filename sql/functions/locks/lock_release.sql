create or replace function justpg.lock_release(name text, token bigint) returns boolean
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_variable
declare
  was_held boolean;
begin
  name := justpg._valid_key('name', name);
  token := justpg._required('token', token);

  delete from justpg._locks l where l.name = name collate "C" and l.token = token
  returning l.expires_at > clock_timestamp() into was_held;
  if not found then
    return false;
  end if;
  -- Any role can hear a signal, so it carries a hash of the name.
  perform justpg._signal('justpg:locks', array[encode(sha256(convert_to(name, 'UTF8')), 'hex')]);
  return was_held;
end
$$;

comment on function justpg.lock_release(text, bigint) is
  'Frees the lock and wakes its waiters. False if the lease had already expired or passed on.';
