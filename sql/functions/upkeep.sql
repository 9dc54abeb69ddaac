{{ template "functions/upkeep/_functions_named.sql" }}
{{ template "functions/upkeep/_maintain_tasks.sql" }}
{{ template "functions/upkeep/_maintain_turn.sql" }}
{{ template "functions/upkeep/_maintain_step.sql" }}
{{ template "functions/upkeep/_maintain_round_done.sql" }}
{{ template "functions/upkeep/maintain.sql" }}
{{ template "functions/upkeep/upkeep_status.sql" }}
