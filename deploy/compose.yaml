# A team server on one machine. Put OPATLAS_URL and POSTGRES_PASSWORD in a .env file beside this
# one, with any other settings, and a proxy with HTTPS (see nginx.conf) in front of port 8000.
name: opatlas

x-opatlas: &opatlas
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    OPATLAS_URL: ${OPATLAS_URL:?the address that users will open}
    DATABASE_URL: postgres://opatlas@database/opatlas
    PGPASSWORD: ${POSTGRES_PASSWORD:?a password of your choice}
    REDIS_URL: redis://broker/0
  volumes:
    - home:/var/lib/opatlas
  depends_on:
    database:
      condition: service_healthy
    broker:
      condition: service_started

services:
  web:
    <<: *opatlas
    ports:
      - 127.0.0.1:8000:8000
  worker:
    <<: *opatlas
    command: worker
  beat:
    <<: *opatlas
    command: beat
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: opatlas
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?a password of your choice}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username opatlas
      interval: 2s
      retries: 30
  broker:
    image: redis:7
    restart: unless-stopped

volumes:
  database:
  home:
