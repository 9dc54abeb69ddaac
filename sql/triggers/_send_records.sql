create or replace function justpg._send_records(kind text, target text, records text[]) returns boolean
language plpgsql as $$
declare
  targets constant text[] := array_fill(target, array[cardinality(records)]);
begin
  if kind = 'notify' then
    return justpg._publish(targets, records);
  end if;
  perform justpg.stream_append_many(targets, records::jsonb[]);
  return true;
end $$;
