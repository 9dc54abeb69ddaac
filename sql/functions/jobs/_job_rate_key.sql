create or replace function justpg._job_rate_key(queue text, group_key text)
returns text language sql immutable as $$
  select 'justpg:jobs:' || length(queue)::text || ':' || queue || ':' || group_key
$$;
