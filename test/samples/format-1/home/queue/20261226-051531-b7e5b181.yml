id: b7e5b181-fc3d-5111-8c75-d277c418086b
created: 2026-12-26 05:15:31.289000+00:00
source_agent: orchestrator
target_agent: coder
task_type: build
risk_level: low
requires_approval: false
workflow_mode: semi-auto
status: approved
summary: "Do on-board"
ttl_days: 30
payload:
  description: "Do on-board"
  context_refs: []
  priority: normal
result:
  output: null
  completed_by: null
  completed_at: null
history:
- timestamp: 2026-12-26 05:15:31.289000+00:00
  status: submitted
  actor: orchestrator
  note: Queued
- timestamp: 2026-12-26 05:15:31.289000+00:00
  status: approved
  actor: taskyard
  note: "Risk low is within max_auto_risk low"
retry_policy:
  next_retry_at: null
  retry_count: 0
taskyard:
  format: 1
  name: on-board
  input:
    options: {}
    target_agent: coder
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
