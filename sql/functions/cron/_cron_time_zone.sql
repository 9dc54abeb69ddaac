-- PostgreSQL would also take abbreviations, which ignore summer time, and offsets, whose sign it reverses.
create or replace function justpg._cron_time_zone(time_zone text)
returns text language plpgsql stable as $$
declare
  tidy constant text collate "C" := btrim(justpg._valid_name('time_zone', time_zone), e' \t\r\n');
begin
  if tidy !~* '^(utc|gmt|etc/gmt[+-]?[0-9]{1,2}|[a-z_]+(/[a-z_-]+)+)$' then
    raise invalid_parameter_value;
  end if;
  perform timestamptz 'epoch' at time zone tidy;
  return tidy;
exception when invalid_parameter_value then
  raise exception 'justpg: time_zone is %, but must be UTC or a name such as Europe/Paris', quote_literal(time_zone)
    using errcode = '22023';
end $$;
