create or replace view justpg.streams as
select coalesce(s.stream, p.stream) as stream,
  coalesce(s.last_ordinal - s.trimmed_ordinal, 0) + coalesce(p.count, 0) as length,
  coalesce(s.last_seq, 0) as last_seq,
  coalesce(
    (select e.created_at from justpg._stream_entries e where e.stream = s.stream and e.seq > s.trimmed_seq order by e.seq limit 1),
    p.oldest_at) as oldest_at,
  coalesce(p.newest_at, (select e.created_at from justpg._stream_entries e where e.stream = s.stream and e.seq = s.last_seq)) as newest_at,
  s.max_length, s.max_age
from (select * from justpg._stream_states where not deleted) s
full join (
  select stream, count(*), min(created_at) as oldest_at, max(created_at) as newest_at
  from justpg._stream_pending group by stream
) p on p.stream = s.stream;

comment on view justpg.streams is 'Each stream, with how many entries it keeps, when the oldest and newest were appended, and its retention.';
