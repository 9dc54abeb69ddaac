create or replace function justpg._health_server_settings()
returns table (status text, detail text, advice text) language plpgsql as $$
begin
  return query
    select rule.status, format('%s is %s: %s.', s.name, current_setting(s.name), rule.harm),
      format('Set %s to %s where it is set now (%s).', s.name, rule.better, s.source)
    from (select *, case when vartype = 'integer' then setting::bigint end as number from pg_settings) s, lateral (values
      ('autovacuum', s.setting = 'off', 'fail', 'on', 'dead rows are never removed, so tables grow without end'),
      ('track_counts', s.setting = 'off', 'fail', 'on', 'autovacuum cannot tell which tables need it'),
      ('autovacuum_naptime', s.number > 60, 'warn', '1min or less', 'busy tables bloat between vacuums'),
      ('fsync', s.setting = 'off', 'warn', 'on', 'a power cut can corrupt the database'),
      ('synchronous_commit', s.setting = 'off', 'warn', 'on', 'a crash can lose jobs, sessions and stream entries that were acknowledged'),
      ('commit_delay', s.number >= 10000, 'warn', '1000 or less', 'each durable call can wait 10 ms or more'),
      ('log_statement', s.setting = 'all', 'warn', 'ddl or none', 'every call is logged, with its session tokens and values'),
      ('log_min_duration_statement', s.number = 0, 'warn', '250ms or more', 'every call is logged, with its session tokens and values'),
      ('default_transaction_read_only', s.setting = 'on', 'fail', 'off', 'every call that writes is refused')
    ) rule (name, hurts, status, better, harm)
    where s.name = rule.name and rule.hurts
    union all
    select 'fail', format('Autovacuum is turned off for justpg.%s, so it grows without end.', t.name) collate "default",
      format('Run ALTER TABLE justpg.%I RESET (autovacuum_enabled).', t.name) collate "default"
    from justpg._table_stats t, pg_options_to_table(t.options) o
    where case when o.option_name = 'autovacuum_enabled' then not o.option_value::boolean end
    order by 1;
end $$;

comment on function justpg._health_server_settings is 'No server setting is known to hurt.';
