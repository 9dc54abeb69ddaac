create or replace function justpg.publish_bytes(channel text, payload bytea)
returns void language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
  kind "char" := 't';
  content text;
begin
  channel := justpg._valid_channel('channel', channel);
  payload := justpg._valid_value('payload', payload);
  begin
    content := convert_from(payload, 'UTF8');
  exception when character_not_in_repertoire or untranslatable_character then
    kind := 'b';
    content := encode(payload, 'base64');
  end;
  perform justpg._emit(kind, array[channel], array[content]);
end $$;

comment on function justpg.publish_bytes is
  'Publishes any bytes. A plain LISTEN hears them only if they are UTF-8 text.';
