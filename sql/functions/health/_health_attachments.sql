create or replace function justpg._health_attachments()
returns table (status text, detail text, advice text) language plpgsql as $$
begin
  return query
    select 'fail', format('The %s attachment of %s needs attention: %s.', a.kind, a.tbl, a.problem) collate "default",
      format('Repeat the justpg.attach_%s call for %s with today''s columns, or remove it with justpg.detach.', a.kind, a.tbl) collate "default"
    from justpg.attachments a
    where a.problem is not null;
end $$;

comment on function justpg._health_attachments is 'Every attached trigger fits its table.';
