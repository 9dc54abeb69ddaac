create or replace view justpg.streams as
select named.stream,
  coalesce(s.last_ordinal - s.trimmed_ordinal, 0) + p.count as length,
  coalesce(s.last_seq, 0) as last_seq,
  coalesce(
    (select e.created_at from justpg._stream_entries e where e.stream = s.stream and e.seq > s.trimmed_seq order by e.seq limit 1),
    p.oldest_at) as oldest_at,
  coalesce(p.newest_at, (select e.created_at from justpg._stream_entries e where e.stream = s.stream and e.seq = s.last_seq)) as newest_at,
  s.max_length, s.max_age
-- A union, unlike a full join, lets a condition on the name reach the indexes.
from (select stream from justpg._stream_states where not deleted union select stream from justpg._stream_pending) named
left join justpg._stream_states s on s.stream = named.stream and not s.deleted,
lateral (
  select count(*), min(created_at) as oldest_at, max(created_at) as newest_at
  from justpg._stream_pending where stream = named.stream) p;

comment on view justpg.streams is 'Each stream, with how many entries it keeps, when the oldest and newest were appended, and its retention.';
