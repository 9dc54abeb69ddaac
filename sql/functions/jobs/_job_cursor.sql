-- Jobs leave dead index entries at the head of a line until vacuum removes them, which an old snapshot
-- prevents. A connection that has had to cross many resumes from where it got to, and scans from the
-- start again often enough to spend a twentieth of its time on it. That finds what lands behind the
-- cursor: late commits, higher priorities, rolled-back leases. A cursor is only a hint, kept in a setting.

create or replace function justpg._job_pages_read()
returns bigint language sql as $$
  select pg_stat_get_xact_blocks_fetched('justpg._jobs_ready'::regclass)
       + pg_stat_get_xact_blocks_fetched('justpg._jobs_due'::regclass)
       + pg_stat_get_xact_blocks_fetched('justpg._job_turns_due'::regclass)
       + pg_stat_get_xact_blocks_fetched('justpg._job_reviews_due'::regclass)
       + pg_stat_get_xact_blocks_fetched('justpg._job_extensions_pkey'::regclass)
$$;

-- A setting cannot be removed, so lines share a bounded number of them.
create or replace function justpg._job_cursor_setting(line text)
returns text language sql immutable as $$
  select 'justpg.job_cursor_' || (hashtext(line) & 4095)::text
$$;

-- How far a cursor stays behind the clock, so that it rarely passes a row that is about to commit.
create or replace function justpg._job_cursor_lag()
returns interval language sql immutable as $$
  select interval '100 milliseconds'
$$;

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
      + 20 * scan.scan_took;
    perform set_config('justpg.job_group_rescans', to_jsonb(scan.rescan_at)::text, false) where of_group;
  end if;
  scan := (scan.line, rank, at, id, scan.scanned_at, scan.scan_took, scan.rescan_at, null::bigint);
  return set_config(justpg._job_cursor_setting(scan.line), to_jsonb(scan)::text, false) is not null;
end $$;
