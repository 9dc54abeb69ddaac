on conflict on constraint _cache_pkey do update
  set kind = excluded.kind, value = excluded.value, tags = excluded.tags,
      expires_at = excluded.expires_at, sweep_at = least(e.sweep_at, excluded.sweep_at),
      written_at = excluded.written_at, writer = excluded.writer, seen = excluded.seen
{{- /* Included by each statement that replaces the cache entry "e". */ -}}
