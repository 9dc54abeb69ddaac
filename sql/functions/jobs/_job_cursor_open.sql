-- Jobs leave dead index entries at the head of a line until vacuum removes them, which an old snapshot
-- prevents. A connection that has had to cross many resumes from where it got to, and scans from the
-- start again often enough to spend a fortieth of its time on it. That finds what lands behind the
-- cursor: late commits, higher priorities, rolled-back leases. A cursor is only a hint, kept in a setting.
-- A thorough caller gets a cursor only if scanning from the start is really slow.
create or replace function justpg._job_cursor_open(line text, thorough boolean)
returns justpg._job_cursor language plpgsql as $$
declare
  saved constant text := current_setting(justpg._job_cursor_setting(line), true);
  resumed justpg._job_cursor;
begin
  if saved <> '' then
    resumed := jsonb_populate_record(resumed, saved::jsonb);
    if resumed.line = line and resumed.rescan_at > clock_timestamp()
       and not (thorough and resumed.scan_took < interval '2 milliseconds') then
      return resumed;
    end if;
  end if;
  return (line, null::integer, null::timestamptz, null::bigint, clock_timestamp(), null::interval,
          null::timestamptz, justpg._job_pages_read());
end $$;
