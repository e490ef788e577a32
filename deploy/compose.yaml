# Start it with deploy/up, which makes the passwords in .env and the first token.
name: witmoot

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

services:
  witmoot:
    <<: *service
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    environment:
      WITMOOT_STORE: postgres://witmoot@postgres/witmoot?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:?run deploy/up}
      # Prometheus calls it by the service's name.
      WITMOOT_SERVER_ALLOWED_HOSTS: witmoot${WITMOOT_HOSTS:+,${WITMOOT_HOSTS}}
      WITMOOT_TELEMETRY_LOG_FORMAT: json
      WITMOOT_TELEMETRY_OTLP_ENDPOINT: http://collector:4318
    ports: ["127.0.0.1:${WITMOOT_PORT:-1731}:1731"]
    volumes:
      - home:/var/lib/witmoot
      - cache:/var/cache/witmoot
    networks: [default, database]
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    init: true
    # The `drain` limit, and time for jobs, closing the stores and sending the last spans.
    stop_grace_period: 60s
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    <<: *service
    image: postgres:17-bookworm
    environment:
      POSTGRES_USER: witmoot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/up}
    volumes: ["postgres:/var/lib/postgresql/data"]
    networks: [database]
    healthcheck:
      # Over TCP, which the server that sets the database up does not answer.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, witmoot]
      interval: 2s
      retries: 30

  collector:
    <<: *service
    image: otel/opentelemetry-collector:0.123.0
    command: [--config, /etc/collector.yaml]
    volumes: ["./collector.yaml:/etc/collector.yaml:ro"]
    cap_drop: [ALL]

  prometheus:
    <<: *service
    image: prom/prometheus:v2.53.4
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ./alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus
    secrets: [metrics-token]
    cap_drop: [ALL]

  grafana:
    <<: *service
    image: grafana/grafana:11.6.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run deploy/up}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/witmoot.json
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - ./grafana/datasource.yaml:/etc/grafana/provisioning/datasources/witmoot.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/witmoot.yaml:ro
      - ./grafana/witmoot.json:/etc/grafana/dashboards/witmoot.json:ro
      - grafana:/var/lib/grafana
    cap_drop: [ALL]

networks:
  database:
    internal: true

secrets:
  metrics-token:
    environment: METRICS_TOKEN

volumes:
  home:
  cache:
  postgres:
  prometheus:
  grafana:
