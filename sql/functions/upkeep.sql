{{ template "functions/upkeep/maintain.sql" }}
