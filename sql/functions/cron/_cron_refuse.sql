create or replace function justpg._cron_refuse(cron text, problem text)
returns integer language plpgsql immutable as $$
begin
  raise exception 'justpg: cron %: %', quote_literal(left(cron, 100)), problem using errcode = '22023';
end $$;
