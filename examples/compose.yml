# From the repository's root, once examples/taskyard.env holds your tokens:
#   docker compose -f examples/compose.yml up --detach --build
name: taskyard

services:
  taskyard:
    build: ..
    image: taskyard:local
    restart: unless-stopped
    init: true
    env_file: taskyard.env
    # These win over the env file, which may hold the host's values.
    environment:
      TASK_QUEUE_DIR: /task-queue
      MCP_HOST: 0.0.0.0
      MCP_PORT: "8485"
    ports:
      - 127.0.0.1:8485:8485
    user: "1000:1000"
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    tmpfs: ["/tmp:size=64m"]
    volumes:
      # It must exist, and UID 1000 must be able to write to it. The home is .taskyard/ inside it.
      - type: bind
        source: ${TASK_QUEUE_DIR:-~/.claude/task-queue}
        target: /task-queue
        bind:
          create_host_path: false
    healthcheck:
      test:
        [CMD, node, -e, "fetch('http://127.0.0.1:8485/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 30s
      timeout: 5s
      start_period: 20s
