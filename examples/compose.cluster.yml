# A database, a server and two runners. From the repository's root, once examples/taskyard.env holds your tokens:
#   POSTGRES_PASSWORD=… docker compose -f examples/compose.cluster.yml up --detach --build
# The image has no git and no agent CLI, so these runners offer only echo. For real work, build them from an image
# that adds those, and give each its logins.
name: taskyard-cluster

x-taskyard: &taskyard
  build: ..
  restart: unless-stopped
  init: true
  user: "1000:1000"
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  tmpfs: ["/tmp:size=64m"]
  depends_on:
    database: { condition: service_healthy }
  environment:
    TASKYARD_STORE: postgres://taskyard@database/taskyard
    PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    # The image lets UID 1000 write here, and a new volume inherits that.
    TASKYARD_HOME: /home/node/taskyard
    TASK_QUEUE_DIR: ""

x-runner: &runner
  <<: *taskyard
  healthcheck: { disable: true }
  # SIGTERM drains a runner. Stopping its container ends its runs too.
  stop_grace_period: 1h

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: taskyard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    volumes: ["database:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, taskyard]
      interval: 5s

  server:
    <<: *taskyard
    env_file: taskyard.env
    ports: ["127.0.0.1:8485:8485"]
    volumes: ["server:/home/node"]

  runner-a:
    <<: *runner
    command: [runner, --name, a]
    volumes: ["runner-a:/home/node"]

  runner-b:
    <<: *runner
    command: [runner, --name, b, --label, large, --max-parallel, "8"]
    volumes: ["runner-b:/home/node"]

volumes:
  database:
  server:
  runner-a:
  runner-b:
