create or replace view justpg.stream_groups as
select g.stream, g.name as consumer_group, c.last_seq,
  s.last_ordinal - c.last_ordinal + pending.count as lag,
  leases.count as unacknowledged,
  coalesce(
    (select e.created_at from justpg._stream_entries e
     where e.stream = g.stream and e.seq >= coalesce(leases.first_seq, c.last_seq + 1) order by e.seq limit 1),
    pending.oldest_at) as oldest_at
from justpg._stream_groups g
join justpg._stream_cursors c on c.group_id = g.id
join justpg._stream_states s on s.stream = g.stream,
lateral (
  select count(*), min(l.seq) as first_seq from justpg._stream_leases l
  where l.group_id = g.id and l.attempt > 0 and l.expires_at >= c.retry_at) leases,
lateral (select count(*), min(p.created_at) as oldest_at from justpg._stream_pending p where p.stream = g.stream) pending;

comment on view justpg.stream_groups is
  'Each consumer group. lag counts entries that it has not been given yet, unacknowledged those it holds, and oldest_at is when the oldest of either was appended.';
