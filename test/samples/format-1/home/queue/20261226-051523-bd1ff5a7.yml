id: bd1ff5a7-c20f-54e4-a6c3-8af288afe835
created: 2026-12-26 05:15:23.560000+00:00
source_agent: orchestrator
target_agent: "backend:broken"
task_type: build
risk_level: low
requires_approval: false
workflow_mode: semi-auto
status: failed
summary: "Do failed"
ttl_days: 30
payload:
  description: "Do failed"
  context_refs: []
  priority: normal
result:
  output: "false exited with status 1."
  completed_by: taskyard
  completed_at: 2026-12-26 05:15:24.667000+00:00
history:
- timestamp: 2026-12-26 05:15:23.560000+00:00
  status: submitted
  actor: orchestrator
  note: Queued
- timestamp: 2026-12-26 05:15:23.560000+00:00
  status: approved
  actor: taskyard
  note: "Risk low is within max_auto_risk low"
- timestamp: 2026-12-26 05:15:23.655000+00:00
  status: in-progress
  actor: orchestrator
  note: "Run 1 started on broken"
  run: 1
- timestamp: 2026-12-26 05:15:24.667000+00:00
  status: failed
  actor: taskyard
  note: "Run 1 failed: command_failed"
  run: 1
retry_policy:
  next_retry_at: null
  retry_count: 0
taskyard:
  format: 1
  name: failed
  input:
    backend: broken
    options: {}
    cwd: "/srv/sample/shop"
    runs_on: []
    depends_on: []
    workflow_mode: semi-auto
    priority: normal
    risk_level: low
    requires_approval: false
    timeout_s: 3600
    materials: []
    allow: []
    forbid: []
    artifacts: []
    checks: []
    retries: 0
    accept: manual
    isolation: none
    setup: []
  runs:
  - "n": 1
    kind: adapter
    cause: start
    backend: broken
    supervision:
      home: 39671ed3-2f31-4e6d-b26f-e8746ddbd9aa
      token: "6deb488eca78e191b6"
    started_at: "2026-12-26T05:15:23.655Z"
    ended_at: "2026-12-26T05:15:24.667Z"
    outcome: failed
    reason: command_failed
    detail: "false exited with status 1."
