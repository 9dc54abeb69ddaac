if c.db < 0 then
    {{ regexReplaceAll "justpg._(members|collections) " (trim .) "justpg._cache_$1 " }};
  else
    {{ regexReplaceAll "justpg._(members|collections) " (trim .) "justpg._durable_$1 " }};
  end if
{{- /* Runs the given statement on the partitions that hold collection "c". Through their parents it takes twice as long. */ -}}
