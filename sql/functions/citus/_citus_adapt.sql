-- Fits freshly installed functions to sharded tables. Doing so here, once, costs a single server nothing.
create or replace function justpg._citus_adapt()
returns void language plpgsql set client_min_messages = error as $adapt$
declare
  sharded constant text := 'justpg[.]_(keyspace|cache|durable_keys|live_cache|live_entries|live_durable|rate_limits|sessions)[[:>:]]';
  adapted constant text := E'\nbegin -- Adapted to Citus.';
  -- Functions and views that take the place of those of the same name, and their helpers.
  forms text[] := array[$forms$
{{ template "functions/citus/forms.sql" }}
$forms$];
  routine record;
  definition text;
begin
  set local citus.multi_shard_modify_mode = sequential;
  foreach definition in array forms loop
    execute definition;
  end loop;

  for routine in
    select p.oid::regprocedure as signature, p.prosrc as source, extra.prologue,
           p.prosrc ~ ('(insert into|update|delete from) ' || sharded || '|' || sharded || '[^;]* for update') as writes
    from pg_proc p
    left join justpg._citus_prologues() extra on extra.function_name = p.proname
    where p.pronamespace = 'justpg'::regnamespace and p.prolang = (select oid from pg_language where lanname = 'plpgsql')
      and (p.prosrc ~ sharded or extra.prologue is not null)
      and p.proname not in ('distribute', '_is_distributed', '_citus_adapt', '_citus_begin_writing')
  loop
    if strpos(routine.source, adapted) = 0 then
      definition := pg_get_functiondef(routine.signature);
      if strpos(definition, E'\nbegin\n') = 0 then
        raise exception 'justpg: % has no "begin" on a line of its own', routine.signature;
      end if;
      definition := overlay(definition placing
        concat(adapted, case when routine.writes then E'\n  perform justpg._citus_begin_writing();' end, routine.prologue)
        from strpos(definition, E'\nbegin\n') for length(E'\nbegin'));
      execute regexp_replace(definition, '(pg_(total_)?relation_size)[(]''justpg[.]_cache''[)]',
                             E'justpg._citus_cache_size(''\\1'')', 'g');
    end if;
    -- Citus cannot route a generic plan that spans shards. Sequential mode keeps to one connection a worker.
    -- Times reach the workers as text, which they would misread in another style.
    execute format('alter function %s set enable_seqscan = off set jit = off set plan_cache_mode = auto
                    set citus.multi_shard_modify_mode = sequential set datestyle = iso set intervalstyle = postgres', routine.signature);
  end loop;
end $adapt$;
