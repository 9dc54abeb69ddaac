-- Stops upkeep from clearing markers that apply to a claim or fill that it cannot see yet.
-- False if markers may already have been cleared that this transaction's snapshot never saw.
create or replace function justpg._cache_join_loaders()
returns boolean language plpgsql as $$
begin
  perform pg_advisory_xact_lock_shared(justpg._lock_class('cache loaders'), 0);
  return justpg._sees_commits()
      or pg_visible_in_snapshot(pg_sequence_last_value('justpg._cache_last_sweep')::text::xid8, pg_current_snapshot());
end $$;
