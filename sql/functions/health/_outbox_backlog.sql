-- Counts up to a million.
create or replace function justpg._outbox_backlog()
returns bigint language plpgsql as $$
begin
  return (select count(*) from (select from justpg._outbox order by id limit 1000000) waiting);
end $$;
