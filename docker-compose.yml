# winddown as a service on one machine. See docs/operations.md.
name: winddown

x-winddown: &winddown
  build: .
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  restart: unless-stopped
  stop_grace_period: 30s
  depends_on:
    temporal-namespace: { condition: service_completed_successfully }

services:
  # It publishes no port.
  postgres:
    image: postgres:16
    restart: unless-stopped
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &database-password ${POSTGRES_PASSWORD:-temporal}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, as the image first runs a temporary server on a socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]
      interval: 2s
      retries: 60

  temporal-schema:
    image: &admin-tools temporalio/admin-tools:1.30.1
    depends_on:
      postgres: { condition: service_healthy }
    environment:
      SQL_PASSWORD: *database-password
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        migrate() {
          tool="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u temporal --db $$1"
          $$tool create
          $$tool setup-schema -v 0.0
          $$tool update-schema -d "/etc/temporal/schema/postgresql/v12/$$2/versioned"
        }
        migrate temporal temporal
        migrate temporal_visibility visibility

  temporal:
    image: temporalio/server:1.30.1
    restart: unless-stopped
    depends_on:
      temporal-schema: { condition: service_completed_successfully }
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *database-password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/tuning.yaml
      TEMPORAL_VERSION_CHECK_DISABLED: "1"
    configs:
      - { source: temporal-tuning, target: /etc/temporal/tuning.yaml }
    ports: ["127.0.0.1:7233:7233"]
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
      interval: 2s
      retries: 60

  temporal-namespace:
    image: *admin-tools
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    entrypoint: [/bin/sh, -euc]
    command:
      - |
        for attempt in $$(seq 60); do
          temporal operator namespace describe --namespace default && exit 0
          temporal operator namespace create --namespace default --retention 720h || sleep 2
        done
        exit 1

  temporal-ui:
    image: temporalio/ui:2.34.0
    restart: unless-stopped
    depends_on:
      temporal: { condition: service_healthy }
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    ports: ["127.0.0.1:8233:8080"]

  worker:
    <<: *winddown
    command: [worker, --kubeconfig=/etc/winddown/kubeconfig, --metrics-port=9464, --metrics-host=0.0.0.0]
    # It must be able to read the kubeconfig.
    user: ${WINDDOWN_UID:-1000}
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    volumes:
      - type: bind
        source: ${WINDDOWN_KUBECONFIG:-./kubeconfig}
        target: /etc/winddown/kubeconfig
        read_only: true
        bind: { create_host_path: false }
    ports: ["127.0.0.1:9464:9464"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:9464/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]

  api:
    <<: *winddown
    command: [serve, --port=8080, --host=0.0.0.0]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      WINDDOWN_API_TOKEN: ${WINDDOWN_API_TOKEN:?set it to a long random string}
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]

configs:
  temporal-tuning:
    # The defaults add 100 ms to each step and a second to each short timer.
    content: |
      history.transferProcessorMaxPollRPS: [{ value: 1000 }]
      history.timerProcessorMaxPollRPS: [{ value: 1000 }]
      history.timerProcessorMaxTimeShift: [{ value: 10ms }]

volumes:
  postgres: {}
