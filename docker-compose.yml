# docs/deployment.md explains this file. The secrets and settings come from `.env` beside it.
x-inkling: &inkling
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  environment:
    DATABASE_URL: postgresql://inkling@postgres:5432/inkling
    PGPASSWORD: ${POSTGRES_PASSWORD:?write it into .env, as docs/deployment.md shows}
    REDIS_URL: redis://:${REDIS_PASSWORD:?write it into .env, as docs/deployment.md shows}@redis:6379/0
    INKLING_ALLOWED_HOSTS: ${INKLING_ALLOWED_HOSTS:-}
    INKLING_BACKLOG: ${INKLING_BACKLOG:-}
    INKLING_HTTPS: ${INKLING_HTTPS:-}
    INKLING_METRICS_TOKEN: ${INKLING_METRICS_TOKEN:-}
    INKLING_MODEL: ${INKLING_MODEL:-}
    INKLING_PROXIES: ${INKLING_PROXIES:-}
    INKLING_QUESTIONNAIRES: ${INKLING_QUESTIONNAIRES:-}
    INKLING_RATE_LIMIT: ${INKLING_RATE_LIMIT:-}
    INKLING_RETENTION_DAYS: ${INKLING_RETENTION_DAYS:-}
    INKLING_SECRET_KEY: ${INKLING_SECRET_KEY:-}
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  migrate:
    <<: *inkling
    command: [inkling, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *inkling
    command: [inkling, serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["${PUBLISH:-127.0.0.1:8000}:8000"]
    volumes: ["web:/data"]
    healthcheck:
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 30s

  worker:
    <<: *inkling
    command: [inkling, worker, --threads, "${WORKER_THREADS:-0}"]
    volumes: ["cache:/cache"]
    healthcheck:
      test: [CMD, inkling, worker, --check]
      interval: 60s
      start_period: 10m # the first start downloads the backbone

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # It holds nothing that the database cannot give back, so it keeps nothing.
    command: [redis-server, --save, "", --appendonly, "no", --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 5s

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: inkling
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, inkling]
      interval: 5s
      start_period: 60s

volumes:
  cache:
  postgres:
  web:
