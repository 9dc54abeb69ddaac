-- The commands that read one member of a hash, a set or a sorted set.
create or replace function justpg._redis_read_member(command text, db smallint, args bytea[], protocol integer)
returns bytea language plpgsql stable as $$
declare
  member constant justpg._members :=
    justpg._member(db, args[1], case command when 'sismember' then 'e' when 'zscore' then 'z' else 'h' end::"char", args[2]);
begin
  case command
  when 'hget' then
    return justpg._resp_string(member.value, protocol);
  when 'zscore' then
    return justpg._resp_score(member.score, protocol);
  when 'hexists', 'sismember' then
    return justpg._resp_integer((member.place is not null)::integer);
  when 'hstrlen' then
    return justpg._resp_integer(coalesce(length(member.value), 0));
  end case;
end $$;
