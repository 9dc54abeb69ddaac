create or replace function justpg._upkeep_scan_cursors(batch integer)
returns integer language plpgsql as $$
declare
  now constant timestamptz := clock_timestamp();
  removed integer;
begin
  delete from justpg._scan_cursors
  where id = any (array(select id from justpg._scan_cursors where expires_at <= now
                        order by expires_at limit batch for update skip locked));
  get diagnostics removed = row_count;
  return removed;
end $$;
