-- Puts these groups in line for a turn. from_id is the lowest id that the caller has made ready, if any.
create or replace function justpg._job_line_up(queues text[], group_keys text[], from_id bigint)
returns boolean language plpgsql as $$
#variable_conflict use_variable
declare
  now constant timestamptz := clock_timestamp();
begin
  -- Another transaction's turn will not do, as it may be used up before this one commits.
  insert into justpg._job_turns (due_at, from_id, queue, group_key)
  select clock_timestamp(), from_id, g.queue, g.group_key
  from (select distinct u.queue collate "C", u.group_key collate "C" from unnest(queues, group_keys) u (queue, group_key)
        where u.group_key collate "C" <> '') g
  left join lateral (
    select true as placed from justpg._job_turns t
    where t.group_key = g.group_key and t.queue = g.queue and t.due_at between transaction_timestamp() and now
      and t.placed_by = pg_current_xact_id() and (from_id is null or t.from_id + 0 <= from_id)
    limit 1
  ) mine on true
  where mine.placed is null;
  return found;
end $$;
