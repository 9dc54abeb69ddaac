create or replace function justpg._redis_outcome(reply bytea, value bytea default null, expires_at timestamptz default null)
returns justpg._redis_outcome language sql immutable as $$ select row(reply, value, expires_at)::justpg._redis_outcome $$;
