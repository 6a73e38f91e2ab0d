-- Makes Surefoot's database and its two users. Run it once as a superuser, with psql 15 or later.
\getenv service_password SERVICE_DB_PASSWORD
\getenv grafana_password GRAFANA_DB_PASSWORD

CREATE ROLE surefoot LOGIN PASSWORD :'service_password';
CREATE DATABASE surefoot OWNER surefoot;

-- Its rights come from grafana/reader.sql, once there are tables.
CREATE ROLE grafana LOGIN PASSWORD :'grafana_password' CONNECTION LIMIT 8;
-- A dashboard over a long period must not starve the service, or hold up a migration.
ALTER ROLE grafana SET statement_timeout = '30s';

REVOKE ALL ON DATABASE surefoot FROM PUBLIC;
GRANT CONNECT ON DATABASE surefoot TO grafana;
