kind = excluded.kind, value = excluded.value, tags = excluded.tags, expires_at = excluded.expires_at,
      sweep_at = case when e.collection is null then least(e.sweep_at, excluded.sweep_at) else '-infinity' end,
      written_at = excluded.written_at, writer = excluded.writer, seen = excluded.seen, is_loaded = excluded.is_loaded, padding = null
{{- /* What a new value changes in the entry "e". If that was a collection, upkeep is called to discard it. */ -}}
