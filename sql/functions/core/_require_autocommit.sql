-- Refuses to go on in a procedure that could not commit. It has no SET clause, which would itself forbid that.
create or replace procedure justpg._require_autocommit(caller text)
language plpgsql as $$
begin
  -- COMMIT always fails inside this block. Only the message tells whether it would fail outside too.
  perform 'PRAGMA:disable:check';
  commit;
exception when invalid_transaction_termination then
  if sqlerrm = 'invalid transaction termination' then
    raise exception 'justpg: %() commits as it goes, so it cannot run inside a transaction or a function', caller
      using errcode = '25001', hint = 'Send CALL as a statement of its own, with autocommit on.';
  end if;
end $$;
