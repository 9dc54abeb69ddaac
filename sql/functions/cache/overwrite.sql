on conflict on constraint _cache_pkey do update
  set {{ template "functions/cache/overwritten_columns.sql" }}
{{- /* Included by each statement that replaces the cache entry "e". */ -}}
