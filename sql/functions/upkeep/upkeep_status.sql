create or replace function justpg.upkeep_status()
returns table (task text, ran_at timestamptz, behind_since timestamptz, failing_since timestamptz, failed_at timestamptz, error text)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
  return query
    select known.task, to_timestamp(pg_sequence_last_value('justpg._upkeep_round') / 1e6),
           t.behind_since, t.failing_since, t.failed_at, t.error
    from unnest(justpg._maintain_tasks()) known (task)
    left join justpg._upkeep_troubles t on t.task = known.task
    order by known.task;
end $$;

comment on function justpg.upkeep_status is
  'Each upkeep task, and when it last ran. behind_since is set while it has a backlog, and failing_since while it fails; failed_at and error are its latest failure. A crash clears all of them.';
