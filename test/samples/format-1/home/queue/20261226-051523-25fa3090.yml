id: 25fa3090-0f1b-5f1f-b85a-dbc3cf67ce64
created: 2026-12-26 05:15:23.459000+00:00
source_agent: orchestrator
target_agent: "backend:echo"
task_type: build
risk_level: low
requires_approval: false
workflow_mode: semi-auto
status: approved
summary: "Do dependent"
ttl_days: 30
payload:
  description: "Do dependent"
  context_refs: []
  priority: normal
result:
  output: null
  completed_by: null
  completed_at: null
history:
- timestamp: 2026-12-26 05:15:23.459000+00:00
  status: submitted
  actor: orchestrator
  note: Queued
- timestamp: 2026-12-26 05:15:23.459000+00:00
  status: approved
  actor: taskyard
  note: "Risk low is within max_auto_risk low"
retry_policy:
  next_retry_at: null
  retry_count: 0
taskyard:
  format: 1
  name: dependent
  input:
    backend: echo
    options: {}
    cwd: "/srv/sample/shop"
    runs_on: []
    depends_on:
    - proved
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
  runs: []
