{{ template "functions/cron/_cron_field.sql" }}
{{ template "functions/cron/_cron_parse.sql" }}
{{ template "functions/cron/_cron_time_zone.sql" }}
{{ template "functions/cron/cron_next.sql" }}
{{ template "functions/cron/job_schedule.sql" }}
{{ template "functions/cron/_upkeep_job_schedules.sql" }}
