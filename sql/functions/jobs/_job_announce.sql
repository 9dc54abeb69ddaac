-- Says that these queues may have work: wakes their workers at commit, and puts the groups in line.
create or replace function justpg._job_announce(queues text[], group_keys text[] default null, from_id bigint default null)
returns boolean language plpgsql as $$
declare
  done boolean;
begin
  if '' <> any(group_keys collate "C") then
    done := justpg._job_line_up(queues, group_keys, from_id);
  end if;
  return justpg._signal('justpg:jobs', justpg._distinct_queues(queues));
end $$;
