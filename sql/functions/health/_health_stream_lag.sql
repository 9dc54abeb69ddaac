create or replace function justpg._health_stream_lag()
returns table (status text, detail text, advice text) language plpgsql as $$
declare
  overdue_before constant timestamptz := clock_timestamp() - justpg._setting('warn_stream_wait')::interval;
begin
  return query
    select 'warn',
      format('The group "%s" of the stream "%s" has %s entries to read and %s to acknowledge; the oldest has waited %s.',
             g.consumer_group, g.stream, g.lag, g.unacknowledged, justpg._duration_text(clock_timestamp() - g.oldest_at)) collate "default",
      format('Start more consumers, or look for an entry that fails every time. If the group is no longer used, run SELECT justpg.stream_group_delete(%L, %L).',
             g.stream, g.consumer_group) collate "default"
    from justpg.stream_groups g
    where g.oldest_at < overdue_before
    order by g.oldest_at;
end $$;

comment on function justpg._health_stream_lag is 'Every consumer group keeps up.';
