# Not tested on a Docker engine: see docs/deployment.md.
name: hindsight

x-hindsight: &hindsight
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  volumes:
    - models:/var/lib/hindsight
  environment:
    DATABASE_URL: postgres://hindsight:${POSTGRES_PASSWORD:?set it in deploy/.env}@db/hindsight
    SECRET_KEY: ${SECRET_KEY:?set it in deploy/.env}
    HINDSIGHT_LLM_BASE_URL: ${HINDSIGHT_LLM_BASE_URL:-}
    HINDSIGHT_LLM_API_KEY: ${HINDSIGHT_LLM_API_KEY:-}
    HINDSIGHT_LLM_MODEL: ${HINDSIGHT_LLM_MODEL:-}
  depends_on:
    migrate:
      condition: service_completed_successfully

services:
  db:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 1gb
    environment:
      POSTGRES_USER: hindsight
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - database:/var/lib/postgresql
    healthcheck:
      test: pg_isready --host=127.0.0.1 --username=hindsight
      interval: 2s
      retries: 60

  migrate:
    <<: *hindsight
    command: migrate
    restart: "no"
    depends_on:
      db:
        condition: service_healthy

  web:
    <<: *hindsight
    command: serve --host 0.0.0.0 --workers 0
    ports:
      - 127.0.0.1:8888:8888

  worker:
    <<: *hindsight
    command: worker
    stop_grace_period: 10m
    deploy:
      replicas: 2

volumes:
  database:
  models:
