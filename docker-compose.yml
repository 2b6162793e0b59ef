# The server that moneytrail runs by itself, for those who prefer Docker:
#
#   export NEO4J_PASSWORD=...      # eight characters or more, and no slash
#   docker compose up --wait neo4j
#   moneytrail run ledger.csv --uri bolt://localhost:7687
name: moneytrail

services:
  # Fetches OpenGDS, jar by jar as the lock names it, and checks each one.
  gds:
    image: maven:3.9.9-eclipse-temurin-21
    volumes:
      - ./toolkit/database/server/jars.lock:/jars.lock:ro
      - plugins:/plugins
    entrypoint:
      - sh
      - -ec
      - |
        grep '^plugins ' /jars.lock | while read -r _ coordinates sha256; do
          jar="/plugins/$$(echo "$${coordinates#*:}" | tr : -).jar"
          if ! echo "$$sha256  $$jar" | sha256sum --check --status 2>/dev/null; then
            rm -f "$$jar"
            mvn --batch-mode --quiet dependency:copy -Dartifact="$$coordinates" -DoutputDirectory=/plugins </dev/null
            echo "$$sha256  $$jar" | sha256sum --check
          fi
        done

  neo4j:
    image: neo4j:5.26.30-community
    depends_on:
      gds:
        condition: service_completed_successfully
    ports:
      - 127.0.0.1:7687:7687
      - 127.0.0.1:7474:7474
    volumes:
      - data:/data
      - plugins:/plugins
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Choose a password and export it as NEO4J_PASSWORD}
      NEO4J_server_memory_heap_max__size: ${HEAP:-4g}
      NEO4J_server_memory_pagecache_size: ${PAGE_CACHE:-3g}
      NEO4J_dbms_security_procedures_unrestricted: gds.*
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
      # Nothing leaves the machine. Without the policy, Browser calls outside services even with telemetry off.
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_browser_remote__content__hostname__whitelist: localhost
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; font-src 'self' data:;
        base-uri 'none'; object-src 'none'; frame-ancestors 'none';
        connect-src 'self' ws://localhost:7687 http://localhost:7687
    healthcheck:
      test: wget --quiet --spider http://localhost:7474
      interval: 5s
      retries: 30

volumes:
  data:
  plugins:
