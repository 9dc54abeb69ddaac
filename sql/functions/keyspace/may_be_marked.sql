((among is null or exists (select from justpg._cache_markers m where m.span = '-1' and m.name = any (among)))
  and (select true from justpg._cache_markers m where m.span = '-1' and m.name = key limit 1)
 or exists (select from justpg._cache_markers m where m.span >= '0')
 or tags is not null and (not probe_tags or (
   select true from (select convert_to(unnest(tags), 'UTF8')) tag(name),
     lateral (select from justpg._cache_markers m where m.span = '-2' and m.name = tag.name limit 1) marker limit 1)))
{{- /* Not true if no marker at all can cover this key and these tags. It spares nearly every entry the full test.
       A quoted number takes its column's type, which spares each index scan a look-up in the catalog. */ -}}
