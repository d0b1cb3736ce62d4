# The whole system on one machine. Copy .env.example to .env first. See docs/deployment.md.
name: brandpulse

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local

x-environment: &environment
  BRANDPULSE_KAFKA: kafka:19092
  BRANDPULSE_REDIS: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379
  BRANDPULSE_TRITON: triton:8001
  BRANDPULSE_MODEL: ${BRANDPULSE_MODEL:-fast}
  BRANDPULSE_TOKEN: ${BRANDPULSE_TOKEN:?set it in .env}

x-brandpulse: &brandpulse
  <<: *service
  build: {context: ., target: brandpulse}
  init: true
  cap_drop: [ALL]
  environment: *environment
  configs:
    - {source: settings, target: /home/brandpulse/brandpulse.toml}

x-probe: &probe
  interval: 10s
  timeout: 10s
  start_period: 60s

x-healthy: &healthy
  condition: service_healthy

services:
  kafka:
    <<: *service
    image: apache/kafka:4.4.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INTERNAL://0.0.0.0:19092,HOST://0.0.0.0:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 1
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      # With no replica, a record is safe only once it is on disk.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
      KAFKA_LOG_RETENTION_HOURS: 168
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      <<: *probe
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/19092"]

  redis:
    <<: *service
    image: redis:8.10.1
    command:
      - redis-server
      - --port
      - "6379"
      - --bind
      - 0.0.0.0
      - --requirepass
      - ${REDIS_PASSWORD}
      - --appendonly
      - "yes"
      - --maxmemory
      - ${REDIS_MEMORY:-2gb}
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes: ["redis:/data"]
    healthcheck:
      <<: *probe
      test: [CMD, redis-cli, -e, -p, "6379", dbsize]
      # It answers only once it has loaded its data.
      start_period: 10m

  # Writes Triton's model repository, and ends.
  models:
    <<: *brandpulse
    restart: "no"
    command: [models, export, /models]
    volumes: ["models:/models"]

  triton:
    <<: *service
    build: {context: ., target: triton}
    platform: linux/amd64
    init: true
    cap_drop: [ALL]
    shm_size: 256m
    command:
      - tritonserver
      - --model-repository=/models
      - --backend-directory=/opt/tritonserver/backends
      - --grpc-address=0.0.0.0
      - --grpc-port=8001
      - --http-address=127.0.0.1
      - --http-port=8002
      - --allow-metrics=false
    environment:
      # Triton does not read this. A change of it makes Compose restart Triton on the new repository.
      BRANDPULSE_MODEL: ${BRANDPULSE_MODEL:-fast}
    volumes: ["models:/models:ro"]
    depends_on:
      models: {condition: service_completed_successfully}
    healthcheck:
      <<: *probe
      test: [CMD, python3, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8002/v2/health/ready')"]

  worker:
    <<: *brandpulse
    command: [worker, --host, 0.0.0.0, --port, "6066"]
    deploy:
      replicas: ${WORKERS:-2}
    depends_on: {kafka: *healthy, redis: *healthy, triton: *healthy}
    healthcheck:
      <<: *probe
      test: [CMD, python3, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:6066/ready')"]

  api:
    <<: *brandpulse
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"]
    depends_on: {redis: *healthy}
    healthcheck:
      <<: *probe
      test: [CMD, python3, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/readyz')"]

  watch:
    <<: *brandpulse
    profiles: [live]
    command: watch ${WATCH:-bluesky}
    environment:
      <<: *environment
      BRANDPULSE_MASTODON_TOKEN:
      BRANDPULSE_X_TOKEN:
      BRANDPULSE_YOUTUBE_KEY:
    depends_on: {kafka: *healthy, redis: *healthy}

  prometheus:
    <<: *service
    image: prom/prometheus:v3.14.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --web.listen-address=0.0.0.0:9090
    secrets: [token]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *service
    image: grafana/grafana:13.3.1
    environment:
      BRANDPULSE_TOKEN: ${BRANDPULSE_TOKEN}
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set it in .env}
      GF_PLUGINS_PREINSTALL_SYNC: yesoreyeram-infinity-datasource@4.1.9
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /var/lib/grafana/dashboards/brandpulse-overview.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - grafana:/var/lib/grafana
      - ./deploy/grafana/dashboards:/var/lib/grafana/dashboards:ro
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:3000/api/health"]

configs:
  settings:
    file: ${SETTINGS_FILE:-./deploy/brandpulse.toml}

secrets:
  token:
    environment: BRANDPULSE_TOKEN

volumes:
  grafana:
  kafka:
  models:
  prometheus:
  redis:
