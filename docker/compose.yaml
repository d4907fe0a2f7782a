# Airflow with Celery workers that share only logs and files, and made-up data to try it on. See docs/deployment.md.
x-airflow: &airflow
  image: airflow-governance
  # `init` builds it. No registry has it.
  pull_policy: never
  restart: unless-stopped
  init: true
  # A worker serves its own logs only for as long as its container lasts.
  volumes: [secrets:/secrets, data:/data, logs:/opt/airflow/logs]
  depends_on:
    init: {condition: service_completed_successfully}
  environment:
    AIRFLOW__CORE__EXECUTOR: CeleryExecutor
    AIRFLOW__CORE__DAGS_FOLDER: /opt/governance/dags_examples
    AIRFLOW__CORE__LOAD_EXAMPLES: "False"
    AIRFLOW__CORE__HOSTNAME_CALLABLE: airflow.utils.net.get_host_ip_address
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CORE__FERNET_KEY: ${FERNET_KEY:?Run docker/make-passwords first}
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS: admin:admin
    AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /secrets/users.json
    AIRFLOW__API__SECRET_KEY: ${API_SECRET}
    AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET}
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg://airflow:${DATABASE_PASSWORD}@postgres:5432/airflow
    AIRFLOW__CELERY__BROKER_URL: redis://redis:6379/0
    AIRFLOW__CELERY__WORKER_CONCURRENCY: "2"
    AIRFLOW__SECRETS__BACKEND: airflow.secrets.local_filesystem.LocalFilesystemBackend
    AIRFLOW__SECRETS__BACKEND_KWARGS: '{"connections_file_path": "/secrets/connections.json"}'
    AIRFLOW__GOVERNANCE__CATALOG_CONN_ID: governance_catalog
    AIRFLOW__GOVERNANCE__KEYS_CONN_ID: governance_keys
    AIRFLOW__GOVERNANCE__POLICY: /opt/governance/dags_examples/policy.yaml
    AIRFLOW__OPENLINEAGE__TRANSPORT: ${OPENLINEAGE_TRANSPORT:-}
    AIRFLOW_CONN_GOVERNANCE_CATALOG: governance-catalog://airflow:${DATABASE_PASSWORD}@postgres:5432/governance
    AIRFLOW_CONN_CRM: &crm postgres://airflow:${DATABASE_PASSWORD}@postgres:5432/crm
    AIRFLOW_CONN_PRODUCTION: *crm
    AIRFLOW_CONN_STAGING: postgres://airflow:${DATABASE_PASSWORD}@postgres:5432/staging
    AIRFLOW_CONN_WAREHOUSE: mysql://airflow:${DATABASE_PASSWORD}@mariadb:3306/warehouse
    AIRFLOW_CONN_LAKE: '{"conn_type": "aws", "login": "unused", "password": "unused", "extra": {"endpoint_url": "http://s3:5000"}}'
    AWS_EC2_METADATA_DISABLED: "true"
    ADMIN_PASSWORD: ${ADMIN_PASSWORD}

services:
  init:
    <<: *airflow
    build: {context: .., dockerfile: docker/Dockerfile}
    command: [/opt/governance/docker/init, /secrets, /data]
    restart: on-failure:3
    depends_on:
      postgres: {condition: service_healthy}
      mariadb: {condition: service_healthy}
      redis: {condition: service_started}
      s3: {condition: service_started}
  api-server:
    <<: *airflow
    command: [airflow, api-server]
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/api/v2/version')"]
      interval: 5s
      retries: 60
  scheduler:
    <<: *airflow
    command: [airflow, scheduler]
  dag-processor:
    <<: *airflow
    command: [airflow, dag-processor]
  triggerer:
    <<: *airflow
    command: [airflow, triggerer]
  worker:
    <<: *airflow
    command: [airflow, celery, worker]
    deploy: {replicas: 2}
    # A task that can't reach the API server fails.
    depends_on:
      api-server: {condition: service_healthy}

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment: {POSTGRES_USER: airflow, POSTGRES_PASSWORD: "${DATABASE_PASSWORD}"}
    volumes: [postgres:/var/lib/postgresql/data, ./databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro]
    healthcheck: {test: [CMD, pg_isready, --host, 127.0.0.1, --username, airflow], interval: 3s, retries: 40}
  mariadb:
    image: mariadb:10.11
    restart: unless-stopped
    environment:
      MARIADB_RANDOM_ROOT_PASSWORD: "yes"
      MARIADB_DATABASE: warehouse
      MARIADB_USER: airflow
      MARIADB_PASSWORD: ${DATABASE_PASSWORD}
    volumes: [mariadb:/var/lib/mysql]
    healthcheck: {test: [CMD, healthcheck.sh, --connect, --innodb_initialized], interval: 3s, retries: 40}
  redis:
    image: redis:7
    restart: unless-stopped
  # It stands in for a bucket, and keeps its files in memory.
  s3:
    image: motoserver/moto
    restart: unless-stopped

  marquez:
    profiles: [marquez]
    image: marquezproject/marquez:0.51.1
    restart: unless-stopped
    environment:
      MARQUEZ_CONFIG: /etc/marquez.yaml
      DATABASE_PASSWORD: ${DATABASE_PASSWORD}
    volumes: [./marquez.yaml:/etc/marquez.yaml:ro]
    depends_on:
      postgres: {condition: service_healthy}
  marquez-web:
    profiles: [marquez]
    image: marquezproject/marquez-web:0.51.1
    restart: unless-stopped
    environment: {MARQUEZ_HOST: marquez, MARQUEZ_PORT: "5000", WEB_PORT: "3000"}
    ports: ["127.0.0.1:3000:3000"]
    depends_on: [marquez]

volumes: {data: {}, logs: {}, mariadb: {}, postgres: {}, secrets: {}}
