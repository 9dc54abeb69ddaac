e.db = '-1' and e.expires_at > {{ or . "clock_timestamp()" }}
    and case when {{ template "functions/keyspace/may_be_marked.sql" }}
             then not justpg._is_invalidated(e.key, e.tags, e.written_at, e.writer, e.seen, e.is_loaded)
             else true end
{{- /* Whether a read may see the cache's entry e, now or at the given time. */ -}}
