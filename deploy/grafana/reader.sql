-- Lets the role `grafana` read what the dashboards show. Run it as the tables' owner after the
-- service has started, and again after an upgrade, since a view that is remade loses its grants.
--
-- Whoever can sign in to Grafana can send any SQL as this role. So it gets a list of tables and
-- never the whole schema, which also holds tokens, webhook secrets, checkpoints and erasures.
GRANT USAGE ON SCHEMA public TO grafana;
GRANT SELECT ON reviewed_incidents, all_episodes, player_minutes, notes, agreements, faults
    TO grafana;
GRANT SELECT (match_key, match_id, started_at, closed_at, close_reason, level, build) ON matches
    TO grafana;
