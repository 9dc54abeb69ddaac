create or replace function justpg._redis_replies(
  commands text[], dbs smallint[], protocols smallint[], arg_counts integer[], args bytea[], catching boolean)
returns bytea[] language plpgsql as $$
declare
  replies bytea[] := '{}';
  own bytea[];
  used integer := 0;
  skipped_until integer := 0;
  paused boolean := false;
begin
  for n in 1 .. cardinality(commands) loop
    -- A slice would copy the whole array each time.
    own := '{}';
    for a in 1 .. arg_counts[n] loop
      own[a] := args[used + a];
    end loop;
    used := used + arg_counts[n];

    if n <= skipped_until then
      replies[n] := '';
    elsif commands[n] = 'exec' then
      -- Its arguments are how many commands follow, and then what the transaction watches.
      replies[n] := justpg._resp_ok();
      paused := justpg._pause_expiry(clock_timestamp());
      if not justpg._redis_unchanged(own[2:]) then
        replies[n] := justpg._resp_null_array(protocols[n]);
        skipped_until := n + justpg._as_integer(own[1]);
      end if;
    elsif catching then
      replies[n] := justpg._redis_command_or_error(commands[n], justpg._valid_db(dbs[n]), own, protocols[n]);
    else
      replies[n] := justpg._redis_command(commands[n], justpg._valid_db(dbs[n]), own, protocols[n]);
    end if;
  end loop;
  if paused then
    paused := justpg._pause_expiry(null);
  end if;
  return replies;
end $$;

create or replace function justpg.redis_run(
  commands text[], dbs smallint[], protocols smallint[], arg_counts integer[], args bytea[], held_dbs smallint[], held_keys bytea[])
returns setof bytea language plpgsql security definer set search_path = pg_catalog, pg_temp set extra_float_digits = 1 as $$
declare
  replies bytea[];
  held boolean;
begin
  commands := justpg._required('commands', commands);
  -- A subtransaction for each command is costly, so it is used only once one has failed.
  begin
    -- Held outside this block, each row would need a multixact, which is logged even for the cache.
    held := case when cardinality(held_keys) > 0 then justpg._key_hold(held_dbs, held_keys) end;
    replies := justpg._redis_replies(commands collate "default", dbs, protocols, arg_counts, args, false);
  exception when data_exception or program_limit_exceeded then
    held := justpg._key_hold(held_dbs, held_keys);
    replies := justpg._redis_replies(commands collate "default", dbs, protocols, arg_counts, args, true);
  end;
  return query select unnest(replies);
end $$;

comment on function justpg.redis_run is
  'For justpg serve --redis. Locks held_keys, runs the Redis commands in order, and returns each one''s reply in the wire format. args holds all their arguments, arg_counts to each.';
