create or replace function justpg._send_row(
  kind text, target text, op text, tbl oid, old_values text[], new_values text[]
) returns boolean
language sql as $$
  select justpg._send_records(kind, target, array[justpg._change_record(op, tbl, old_values, new_values)])
$$;

-- The same for cursors of rows, in chunks of bounded length and size. Closes them.
create or replace function justpg._send_rows(
  kind text, target text, op text, tbl oid, old_rows refcursor, new_rows refcursor
) returns void
language plpgsql as $$
declare
  old_values text[];
  new_values text[];
  change text;
  chunk text[];
  bytes bigint := 0;
begin
  loop
    -- PostgreSQL adds an updated row to both transition tables at once, so the cursors stay in step.
    if old_rows is not null then fetch old_rows into old_values; end if;
    if new_rows is not null then fetch new_rows into new_values; end if;
    exit when not found;
    if cardinality(chunk) >= 1000 or bytes >= 4000000 then
      perform justpg._send_records(kind, target, chunk);
      chunk := null;
      bytes := 0;
    end if;
    change := justpg._change_record(op, tbl, old_values, new_values);
    chunk := array_append(chunk, change);
    bytes := bytes + octet_length(change);
  end loop;
  perform justpg._send_records(kind, target, chunk);
  if old_rows is not null then close old_rows; end if;
  if new_rows is not null then close new_rows; end if;
end $$;
