-- Runs commands as if in order. Those on entries are put off, to run together, until another command may depend on them.
create or replace function justpg._redis_replies(
  commands text[], dbs smallint[], protocols smallint[], arg_counts integer[], args bytea[], catching boolean)
returns bytea[] language plpgsql as $$
declare
  is_transaction constant boolean := 'exec' = any (commands);
  -- A key that is only read is not held, so its read can be put off only where none can overtake it.
  all_on_entries constant boolean := commands[3] is not null and commands <@ (justpg._redis_entry_writes() || justpg._redis_entry_reads());
  replies bytea[];
  n integer := 1;
  used integer := 0;
  skipped_until integer := 0;
  command text;
  own bytea[];
  key bytea;
  calls justpg._redis_call[];
  keys bytea[];
  db smallint;
  late_replies bytea[];
  paused boolean;
begin
  if is_transaction then
    paused := justpg._pause_expiry(clock_timestamp());
  end if;
  while n <= cardinality(commands) loop
    calls := null;
    keys := null;
    while n <= cardinality(commands) and coalesce(cardinality(keys), 0) < 1000 loop
      command := commands[n];
      -- A slice would copy the whole array each time.
      own := '{}';
      for a in 1 .. arg_counts[n] loop
        own[a] := args[used + a];
      end loop;

      if n <= skipped_until then
        replies[n] := '';
      elsif all_on_entries or command = any (justpg._redis_entry_writes())
            or keys is not null and command = any (justpg._redis_entry_reads()) and own <@ keys and dbs[n] = db then
        exit when keys is not null and dbs[n] <> db;
        db := dbs[n];
        if justpg._redis_counts_keys(command) then
          foreach key in array own loop
            calls := array_append(calls, row(key, n, command, null, null)::justpg._redis_call);
            keys := array_append(keys, key);
          end loop;
        else
          calls := array_append(calls, row(own[1], n, command, own, protocols[n])::justpg._redis_call);
          keys := array_append(keys, own[1]);
        end if;
      elsif keys is not null and (command in ('keys', 'scan', 'dbsize', 'info', 'flushdb', 'flushall') or cardinality(own) > 100 or own && keys) then
        exit;
      elsif command = 'exec' then
        -- Its arguments are how many commands follow, and then what the transaction watches.
        replies[n] := justpg._resp_ok();
        if not justpg._redis_unchanged(own[2:]) then
          replies[n] := justpg._resp_null_array(protocols[n]);
          skipped_until := n + justpg._as_integer(own[1]);
        end if;
      elsif catching then
        replies[n] := justpg._redis_command_or_error(command, justpg._valid_db(dbs[n]), own, protocols[n]);
      else
        replies[n] := justpg._redis_command(command, justpg._valid_db(dbs[n]), own, protocols[n]);
      end if;
      used := used + arg_counts[n];
      n := n + 1;
    end loop;

    if keys is not null then
      late_replies := justpg._redis_run_on_entries(justpg._valid_db(db), calls, keys, catching);
      for late in array_lower(late_replies, 1) .. array_upper(late_replies, 1) loop
        replies[late] := coalesce(late_replies[late], replies[late]);
      end loop;
    end if;
  end loop;
  if is_transaction then
    paused := justpg._pause_expiry(null);
  end if;
  return replies;
end $$;
