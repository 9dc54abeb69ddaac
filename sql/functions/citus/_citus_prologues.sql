-- What some functions do first on Citus. Each prologue sees its function's arguments.
create or replace function justpg._citus_prologues()
returns table (function_name name, prologue text) language sql immutable as $prologues$
  values
  ('cache_watch'::name, $$
  raise exception 'justpg: near caches do not work on Citus, whose workers cannot tell them of changes' using errcode = '0A000';$$),

  -- These go through their keys in key order, and batches on Citus lock shard by shard.
  ('cache_add_each', $$
  perform justpg._citus_hold_cache_keys(keys);$$),
  ('cache_incr_each', $$
  perform justpg._citus_hold_cache_keys(keys);$$),

  -- See _citus_sees_collection. Above READ COMMITTED a writer's snapshot can be too old as well.
  ('_key_delete', $$
  perform justpg._citus_note_removal();$$),
  ('_key_delete_all', $$
  perform justpg._citus_note_removal();$$),
  ('_collection_save', $$
  perform justpg._citus_note_removal() where c.size = 0;$$),
  ('_collection_lock', $$
  if not justpg._sees_commits() then
    perform justpg._citus_sees_collection(justpg._key_lock(db, key));
  end if;$$),

  -- Citus runs an upsert from a query on all shards at once, and locks whole shards to make that safe.
  ('rl_hit_many', $$
  if size > 0 then
    return query select h.allowed, h.remaining, h.retry_after, h.reset_after
    from justpg.rl_hit_all_many(size, keys, maxes, periods, costs, algorithms) h;
    return;
  end if;$$),

  -- So it does an update of several shards.
  ('_session_slide', $$
  if (select count(*) > 1 from justpg._citus_by_shard('justpg._sessions', hashes)) then
    perform justpg._session_slide(part, now) from justpg._citus_by_shard('justpg._sessions', hashes) part;
    return;
  end if;$$),
  ('_session_end', $$
  if (select count(*) <> 1 from justpg._citus_by_shard('justpg._sessions', hashes)) then
    return (select coalesce(sum(justpg._session_end(part, now, renewable)), 0)
            from justpg._citus_by_shard('justpg._sessions', hashes) part);
  end if;$$),

  -- A session that moves between two workers can be on neither for a moment, and so miss its user's logout.
  ('session_rotate', $$
  perform justpg._citus_join_rotations(justpg._citus_session_owner(hash));$$),
  ('_session_succeed', $$
  perform justpg._citus_join_rotations(user_id);$$),
  ('_session_end_user', $$
  perform justpg._citus_stop_rotations(user_id);$$)
$prologues$;
