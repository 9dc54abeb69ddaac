create or replace function justpg._job_list_cursor(place jsonb)
returns text language sql stable as $$
  select encode(convert_to(place::text, 'UTF8'), 'hex')
$$;
