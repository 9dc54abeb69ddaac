-- Says that these queues may have work: wakes their workers at commit, and puts the groups in line.
create or replace function justpg._job_announce(queues text[], group_keys text[])
returns boolean language plpgsql as $$
begin
  if '' <> any(group_keys) then
    -- Another transaction's turn will not do, as it may be used up before this one commits.
    insert into justpg._job_turns (due_at, queue, group_key)
    select clock_timestamp(), g.queue, g.group_key
    from (select distinct * from unnest(queues, group_keys) u (queue, group_key) where u.group_key <> '') g
    left join lateral (
      select true as placed from justpg._job_turns t
      where t.group_key = g.group_key and t.queue = g.queue and t.due_at >= transaction_timestamp()
        and t.placed_by = pg_current_xact_id()
      limit 1
    ) mine on true
    where mine.placed is null;
  end if;

  if queues[1] = all(queues collate "C") then
    queues := queues[1:1];
  else
    queues := array(select distinct unnest(queues));
  end if;
  return justpg._signal('justpg:jobs', queues);
end $$;
