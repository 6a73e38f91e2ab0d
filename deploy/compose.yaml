# Surefoot with its database and monitoring, on one host. Run ./make-secrets first.
name: surefoot

x-daemon: &daemon
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local} # rotates, which the default does not

services:
  surefoot:
    <<: *daemon
    build: {context: .., dockerfile: deploy/Dockerfile}
    environment:
      DATABASE_URL: postgres://surefoot:${SERVICE_DB_PASSWORD:?run make-secrets}@postgres/surefoot?sslmode=disable
      SUREFOOT_ADVERTISE: surefoot:50051
      SUREFOOT_ADMIN_TOKEN_FILE: /run/secrets/admin-token
      # Days, from .env. Without them nothing expires.
      SUREFOOT_KEEP_STATISTICS:
      SUREFOOT_KEEP_INCIDENTS:
      OTEL_EXPORTER_OTLP_ENDPOINT: http://collector:4318
      # Every batch is a span, so only one in a thousand is kept.
      OTEL_TRACES_SAMPLER: parentbased_traceidratio
      OTEL_TRACES_SAMPLER_ARG: "0.001"
    secrets: [admin-token]
    volumes: ["surefoot:/var/lib/surefoot"]
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:50052:50052"]
    read_only: true
    cap_drop: [ALL]
    stop_grace_period: 35s # draining takes up to 27 s
    depends_on:
      postgres: {condition: service_healthy}
      collector: {condition: service_started}

  postgres:
    <<: *daemon
    image: &postgres-image postgres:15.14-alpine
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make-secrets}
      SERVICE_DB_PASSWORD: ${SERVICE_DB_PASSWORD:?run make-secrets}
      GRAFANA_DB_PASSWORD: ${GRAFANA_DB_PASSWORD:?run make-secrets}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./postgres/roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro
    shm_size: 256mb # parallel queries outgrow the default of 64 MB
    healthcheck:
      # Over TCP, because the server that runs roles.sql answers on the socket and then stops.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
      interval: 5s
      start_period: 1m

  # Lets Grafana read the tables, which exist only once Surefoot is ready. Then it exits.
  grant-reader:
    image: *postgres-image
    user: nobody
    environment:
      PGPASSWORD: ${SERVICE_DB_PASSWORD:?run make-secrets}
    command:
      - sh
      - -c
      - |
        timeout 300 sh -c 'until wget -q -O /dev/null http://surefoot:50052/readyz; do sleep 1; done' &&
        psql --host=postgres --username=surefoot --set=ON_ERROR_STOP=1 --file=/reader.sql
    volumes: ["./grafana/reader.sql:/reader.sql:ro"]
    depends_on: [surefoot]

  collector:
    <<: *daemon
    image: otel/opentelemetry-collector:0.135.0
    volumes: ["./collector/config.yaml:/etc/otelcol/config.yaml:ro"]
    cap_drop: [ALL]

  prometheus:
    <<: *daemon
    image: prom/prometheus:v3.5.0
    volumes:
      - prometheus:/prometheus
      - ./prometheus/prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./helm/surefoot/alerts.yaml:/etc/prometheus/alerts.yaml:ro
    ports: ["127.0.0.1:9090:9090"]
    cap_drop: [ALL]

  grafana:
    <<: *daemon
    image: grafana/grafana:12.1.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_ADMIN_PASSWORD:?run make-secrets}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/fleet.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      # A snapshot would publish players' names outside this host.
      GF_SNAPSHOTS_EXTERNAL_ENABLED: "false"
      GRAFANA_DB_PASSWORD: ${GRAFANA_DB_PASSWORD:?run make-secrets}
    volumes:
      - grafana:/var/lib/grafana
      - ./grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
    ports: ["127.0.0.1:3000:3000"]
    cap_drop: [ALL]
    depends_on: [prometheus, grant-reader]

secrets:
  admin-token: {file: ./secrets/admin-token}

volumes:
  surefoot:
  postgres:
  prometheus:
  grafana:
