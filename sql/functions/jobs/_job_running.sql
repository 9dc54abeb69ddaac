-- The running jobs of a group, or with an empty group_key of the whole queue. Where they are buried in an
-- index full of dead entries, the last lease's list of candidates gives the same answer sooner.
create or replace function justpg._job_running(
  queue text, group_key text, candidates bigint[], out ids bigint[], out buried boolean
) language plpgsql as $$
#variable_conflict use_variable
declare
  scan constant justpg._job_cursor := justpg._job_cursor_open(concat_ws(e'\n', 'running', queue, group_key), false);
begin
  buried := scan.at is not null;
  if buried and candidates is not null then
    ids := array(select j.id from justpg._jobs j where j.id = any(candidates) and j.state = 'running');
  elsif group_key = '' then
    ids := array(select j.id from justpg._jobs j where j.due_at is not null and j.queue = queue and j.state = 'running');
  else
    ids := array(select j.id from justpg._jobs j
                 where j.group_key <> '' and j.queue = queue and j.group_key = group_key and j.state = 'running');
  end if;
  buried := buried or justpg._job_cursor_save(scan, 6 + cardinality(ids) / 10, null, scan.scanned_at, null, group_key <> '');
end $$;
