-- Returns whether a cursor is kept: only where the scan read more pages than its rows explain.
-- Groups' lines are many, so they share one budget of time.
create or replace function justpg._job_cursor_save(
  scan justpg._job_cursor, expected_pages integer, rank integer, at timestamptz, id bigint,
  of_group boolean default false
) returns boolean language plpgsql as $$
declare
  pages bigint;
  budget_from timestamptz;
begin
  if scan.at is null then
    pages := justpg._job_pages_read() - scan.pages_before;
    if pages <= expected_pages then
      return false;
    end if;
    -- The bound by pages leaves out planning and time spent off the processor.
    scan.scan_took := least(clock_timestamp() - scan.scanned_at, pages * interval '50 microseconds');
    budget_from := case when of_group then nullif(current_setting('justpg.job_group_rescans', true), '')::jsonb #>> '{}' end;
    scan.rescan_at := least(greatest(budget_from, clock_timestamp()), clock_timestamp() + interval '5 seconds')
      + 40 * scan.scan_took;
    perform set_config('justpg.job_group_rescans', to_jsonb(scan.rescan_at)::text, false) where of_group;
  end if;
  scan := (scan.line, rank, at, id, scan.scanned_at, scan.scan_took, scan.rescan_at, null::bigint);
  return set_config(justpg._job_cursor_setting(scan.line), to_jsonb(scan)::text, false) is not null;
end $$;
