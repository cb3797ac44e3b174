# PostgreSQL, two replicas behind a balancer, and a worker. See docs/cluster.md.
#
#   export POSTGRES_PASSWORD=$(openssl rand -hex 16) CASCADE_TOKEN=$(openssl rand -hex 32)
#   docker compose -f deploy/compose.yaml up --build --detach
name: cascaded

x-cascaded: &cascaded
  image: cascaded
  pull_policy: never
  environment:
    CASCADED_DATABASE: postgresql://cascaded@postgres/cascaded
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a new password, and keep that}
    CASCADED_TOKEN: ${CASCADE_TOKEN:?set it to the output of openssl rand -hex 32}
  depends_on:
    postgres: {condition: service_healthy}
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 20s

services:
  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: cascaded
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a new password, and keep that}
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, cascaded]
      interval: 2s
      retries: 30
    volumes: ["database:/var/lib/postgresql/data"]
    restart: unless-stopped

  serve:
    <<: *cascaded
    build: ..
    command: [--role=serve, "--listen=0.0.0.0:50051", "--http=0.0.0.0:8080", --drain-delay=3]
    deploy:
      replicas: 2
      resources:
        limits: {memory: 4G}

  train:
    <<: *cascaded
    command: [--role=train, "--listen=127.0.0.1:50051"]  # The port is for the health check.
    cpu_shares: 100  # Beside the replicas' 1024.
    deploy:
      resources:
        limits: {memory: 4G}

  balancer:
    image: haproxy:2.6
    depends_on: [serve]
    volumes: ["./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080"]
    read_only: true
    cap_drop: [ALL]
    restart: unless-stopped

volumes:
  database:
