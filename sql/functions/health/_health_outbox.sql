create or replace function justpg._health_outbox()
returns table (status text, detail text, advice text) language plpgsql as $$
declare
  backlog constant bigint := justpg._outbox_backlog();
begin
  if backlog > 0 and justpg.relay_state() = 'stalled' then
    return query select 'fail', format('The messages of %s calls wait in the outbox, and no relay is draining it.', backlog),
      'Start a Go driver or "justpg serve". CALL justpg.relay() delivers them now.';
  elsif backlog >= least(justpg._setting('warn_outbox_rows')::integer + 1::bigint, 1000000) then
    return query select 'warn', format('The relay is behind by the messages of %s calls.', backlog),
      'Send more in each call with publish_many, or have fewer connections LISTEN: the server wakes each one for every batch.';
  end if;
end $$;

comment on function justpg._health_outbox is 'No messages are held up on their way to subscribers.';
