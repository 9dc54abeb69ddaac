create or replace function justpg._queue_record_lease(queue text, running bigint[])
returns void language plpgsql as $$
#variable_conflict use_variable
begin
  running := case when cardinality(running) <= 240 then running end;
  update justpg._queue_gates g set leases = g.leases + 1, running = running
  where g.ctid = (select g.ctid from justpg._queue_gates g where g.queue = queue order by g.leases desc limit 1);
  if not found then
    -- A row that this snapshot cannot see may have moved on, so the first one stays to be collided with.
    insert into justpg._queue_gates (queue, leases, running) values (queue, 0, null), (queue, 1, running)
    on conflict do nothing;
  end if;
end $$;
