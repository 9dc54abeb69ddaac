-- The queue's size became a setting in PostgreSQL 17, and was 8 GB before.
create or replace function justpg._notify_queue_bytes()
returns bigint language sql as $$
  select (pg_notification_queue_usage() * 8192 * coalesce(current_setting('max_notify_queue_pages', true)::bigint, 1048576))::bigint
$$;
