id: b8f1d956-153b-51c0-b933-94ed23941c5b
created: 2026-12-26 05:15:25.787000+00:00
source_agent: orchestrator
target_agent: "backend:echo"
task_type: build
risk_level: low
requires_approval: true
workflow_mode: semi-auto
status: pending-approval
summary: "Do unapproved"
ttl_days: 30
payload:
  description: "Do unapproved"
  context_refs: []
  priority: high
result:
  output: null
  completed_by: null
  completed_at: null
history:
- timestamp: 2026-12-26 05:15:25.787000+00:00
  status: submitted
  actor: orchestrator
  note: Queued
- timestamp: 2026-12-26 05:15:25.787000+00:00
  status: pending-approval
  actor: taskyard
  note: "The submitter asked for approval"
retry_policy:
  next_retry_at: null
  retry_count: 0
taskyard:
  format: 1
  name: unapproved
  input:
    backend: echo
    options: {}
    cwd: "/srv/sample/shop"
    runs_on: []
    depends_on: []
    workflow_mode: semi-auto
    priority: high
    risk_level: low
    requires_approval: true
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
