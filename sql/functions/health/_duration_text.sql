-- For people, and the same under every IntervalStyle.
create or replace function justpg._duration_text(duration interval)
returns text language sql immutable as $$
  select case when seconds < 10 then round(seconds, 1)::text || ' s'
              when seconds < 120 then round(seconds)::text || ' s'
              when seconds < 7200 then round(seconds / 60)::text || ' min'
              when seconds < 172800 then round(seconds / 3600)::text || ' h'
              else round(seconds / 86400)::text || ' days' end
  from greatest(extract(epoch from duration), 0) seconds
$$;
