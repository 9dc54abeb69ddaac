{{ template "functions/citus/_is_distributed.sql" }}
{{ template "functions/citus/_citus_prologues.sql" }}
{{ template "functions/citus/_citus_adapt.sql" }}
{{ template "functions/citus/distribute.sql" }}
