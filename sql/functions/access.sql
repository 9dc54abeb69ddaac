{{ template "functions/access/grant_access.sql" }}
{{ template "functions/access/_seal.sql" }}
