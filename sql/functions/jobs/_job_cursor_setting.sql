-- A setting cannot be removed, so lines share a bounded number of them.
create or replace function justpg._job_cursor_setting(line text)
returns text language sql immutable as $$
  select 'justpg.job_cursor_' || (hashtext(line) & 4095)::text
$$;
