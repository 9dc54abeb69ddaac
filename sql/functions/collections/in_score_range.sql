m.ranking = c.id and m.db = c.db and (m.score, m.label) >= (r.low, r.low_label) and (m.score, m.label) < (r.high, r.high_label)
{{- /* Whether member "m" is in range "r" of sorted set "c". */ -}}
