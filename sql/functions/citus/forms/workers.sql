-- Evaluates an expression on each worker that has shards, as a query about one of its keys. Citus's own
-- run_command_on_workers and size functions can crash the coordinator if they are cancelled while they connect.
create or replace function justpg._citus_ask_workers(expression text)
returns table (worker text, success boolean, result text) language plpgsql as $$
declare
  shard record;
  key bigint;
begin
  for shard in
    select distinct on (n.groupid) n.nodename, n.nodeport, s.shardid, s.logicalrelid as sharded,
           column_to_column_name(t.logicalrelid, t.partkey) as key_column
    from pg_dist_partition t join pg_dist_shard s using (logicalrelid) join pg_dist_placement p using (shardid)
         join pg_dist_node n using (groupid)
    where t.logicalrelid = any ('{justpg._keyspace,justpg._rate_limits,justpg._sessions}'::regclass[])
      and n.groupid <> 0 and n.noderole = 'primary'
    order by n.groupid, s.shardmaxvalue::bigint - s.shardminvalue::bigint desc
  loop
    key := 0;
    while get_shard_id_for_distribution_column(shard.sharded, key::text) <> shard.shardid loop
      key := key + 1;
    end loop;
    worker := shard.nodename || ':' || shard.nodeport;
    begin
      execute format('select true, (%s)::text from (select count(*) from %s where %I = %L) one',
                     expression, shard.sharded, shard.key_column, key)
      into success, result;
    exception when connection_exception or admin_shutdown or crash_shutdown then
      success := false;
      result := sqlerrm;
    end;
    return next;
  end loop;
end $$;
