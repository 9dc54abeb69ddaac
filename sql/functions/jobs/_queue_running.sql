-- The ids of a queue's running jobs. Where its index is full of dead entries, the last lease's list
-- gives the same answer sooner.
create or replace function justpg._queue_running(queue text)
returns bigint[] language plpgsql as $$
#variable_conflict use_variable
declare
  scan constant justpg._job_cursor := justpg._job_cursor_open(e'running\n' || queue, false);
  ids bigint[];
  kept boolean;
begin
  if scan.at is not null then
    ids := (select g.running from justpg._queue_gates g where g.queue = queue order by g.leases desc limit 1);
    if ids is not null then
      return array(select j.id from justpg._jobs j where j.id = any(ids) and j.state = 'running');
    end if;
  end if;
  ids := array(select j.id from justpg._jobs j where j.due_at is not null and j.queue = queue and j.state = 'running');
  kept := justpg._job_cursor_save(scan, 6 + cardinality(ids) / 40, null, scan.scanned_at, null);
  return ids;
end $$;
