-- Ids of a stream's committed entries that have no seq yet. Not all of them, but the lowest is among them.
create or replace function justpg._stream_unnumbered(name text) returns table (id bigint)
language sql stable as $$
  select unnumbered.id
  from (select) one
  left join justpg._stream_state(name) s on s.moved_in = pg_postmaster_start_time(),
  lateral (
    (select p.id from justpg._stream_pending p
     where p.stream = name and p.id > coalesce(s.moved_id, 0) order by p.id limit 1)
    union all
    select p.id from justpg._stream_pending p
    where hashtextextended(p.stream, 0) = hashtextextended(name, 0) and p.writer >= pg_snapshot_xmax(s.moved_snapshot)
    union all
    select late.id from pg_snapshot_xip(s.moved_snapshot) open_then, lateral (
      select p.id from justpg._stream_pending p
      where hashtextextended(p.stream, 0) = hashtextextended(name, 0) and p.writer = open_then offset 0) late
    offset 0
  ) unnumbered
$$;
