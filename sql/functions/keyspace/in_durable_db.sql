int2send(k.db) || k.key >= int2send(db) and int2send(k.db) || k.key < int2send(db + 1::smallint)
{{- /* That the row "k" is in the database that the variable db names, said so that _durable_keys_position finds it. */ -}}
