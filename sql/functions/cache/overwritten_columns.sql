kind = excluded.kind, value = excluded.value, tags = excluded.tags,
      expires_at = excluded.expires_at, sweep_at = least(e.sweep_at, excluded.sweep_at),
      written_at = excluded.written_at, writer = excluded.writer, seen = excluded.seen
{{- /* What a new value changes in the entry "e". */ -}}
