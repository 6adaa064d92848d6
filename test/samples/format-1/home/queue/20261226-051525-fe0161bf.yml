id: fe0161bf-8f98-52b0-a953-e9dc40a7437b
created: 2026-12-26 05:15:25.642000+00:00
source_agent: orchestrator
target_agent: "backend:echo"
task_type: build
risk_level: low
requires_approval: false
workflow_mode: semi-auto
status: cancelled
summary: "Do cancelled"
ttl_days: 30
payload:
  description: "Do cancelled"
  context_refs: []
  priority: normal
result:
  output: null
  completed_by: orchestrator
  completed_at: 2026-12-26 05:15:25.702000+00:00
history:
- timestamp: 2026-12-26 05:15:25.642000+00:00
  status: submitted
  actor: orchestrator
  note: Queued
- timestamp: 2026-12-26 05:15:25.642000+00:00
  status: approved
  actor: taskyard
  note: "Risk low is within max_auto_risk low"
- timestamp: 2026-12-26 05:15:25.702000+00:00
  status: cancelled
  actor: orchestrator
  note: "Cancelled by orchestrator"
retry_policy:
  next_retry_at: null
  retry_count: 0
taskyard:
  format: 1
  name: cancelled
  input:
    backend: echo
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
  runs: []
  cancel:
    by: orchestrator
