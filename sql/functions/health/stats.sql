create or replace function justpg._stats(kind text)
returns table (name text, metric text, value double precision)
language plpgsql security definer set search_path = pg_catalog, pg_temp set lock_timeout = '2s' as $$
declare
  now constant timestamptz := clock_timestamp();
begin
  case kind collate "C"
  when 'database' then return query
    select '', m.* from (values
      ('xid_age', (select age(datfrozenxid) from pg_database where datname = current_database())::float8),
      ('vacuum_held_xids', (select coalesce(max(xids), 0) from justpg._vacuum_holders)),
      ('vacuum_held_seconds', (select greatest(date_part('epoch', now - min(since)), 0) from justpg._vacuum_holders)),
      ('lock_waiters', (select count(*) from justpg._lock_waits)),
      ('connections', (select sum(numbackends) from pg_stat_database)),
      ('max_connections', current_setting('max_connections')::float8),
      ('commits_total', (select xact_commit from pg_stat_database where datname = current_database()))) m;

  when 'events' then return query
    select '', m.* from (values
      ('outbox_backlog', justpg._outbox_backlog()::float8),
      ('notify_queue_ratio', pg_notification_queue_usage())) m;

  when 'cache' then return query
    select '', 'max_bytes', pg_size_bytes(justpg._setting('cache_max_size'))::float8;

  when 'queue' then return query
    select q.queue, m.*
    from justpg.queue_stats() q, lateral (values
      ('ready', q.ready::float8), ('running', q.running), ('scheduled', q.scheduled), ('waiting', q.waiting), ('dead', q.dead),
      ('oldest_wait_seconds', date_part('epoch', q.oldest_wait)), ('completed_per_second', q.completed_per_second),
      ('dead_per_second', q.dead_per_second), ('paused', q.paused::integer)) m;

  when 'table' then return query
    select t.name, m.*
    from justpg._table_stats t, lateral (values
      ('bytes', t.bytes::float8), ('live_rows', t.live_rows), ('dead_rows', t.dead_rows), ('writes_total', t.writes)) m
    order by t.name;

  when 'stream' then return query
    select s.stream collate "default", m.*
    from justpg.streams s
    left join (select g.stream, max(g.lag) as lag, sum(g.unacknowledged) as unacknowledged, min(g.oldest_at) as oldest_at
               from justpg.stream_groups g group by g.stream) g on g.stream = s.stream,
    lateral (values
      ('length', s.length::float8), ('lag', coalesce(g.lag, 0)), ('unacknowledged', coalesce(g.unacknowledged, 0)),
      ('oldest_wait_seconds', greatest(date_part('epoch', now - g.oldest_at), 0))) m
    order by s.stream;

  when 'upkeep' then return query
    select u.task, m.*
    from justpg.upkeep_status() u, lateral (values
      -- If it has never run, it has not since the server started.
      ('since_run_seconds', greatest(date_part('epoch', now - coalesce(u.ran_at, pg_postmaster_start_time())), 0)),
      ('behind_seconds', greatest(date_part('epoch', now - u.behind_since), 0)),
      ('failing', (u.failing_since is not null)::integer)) m
    order by u.task;
  end case;
end $$;

-- A call for each kind, so that a query for one pays for no other.
create or replace view justpg.stats as
  select k.kind, s.name, s.metric, s.value
  from unnest('{database,events,cache,queue,table,stream,upkeep}'::text[]) k (kind), justpg._stats(k.kind) s;

comment on view justpg.stats is
  'One row for each figure about the database, events, the cache, and each table, queue, stream and upkeep task. A metric that ends in _total only ever rises.';
