id: 5c5bf8f9-a403-507c-a042-109d3b38decc
created: 2026-12-26 05:15:30.871000+00:00
source_agent: orchestrator
target_agent: builder
task_type: build
risk_level: low
requires_approval: false
workflow_mode: semi-auto
status: completed
summary: "Do claimed"
ttl_days: 30
payload:
  description: "Do claimed"
  context_refs: []
  priority: normal
result:
  output: "Half of it"
  completed_by: builder
  completed_at: 2026-12-26 05:15:31.227000+00:00
history:
- timestamp: 2026-12-26 05:15:30.871000+00:00
  status: submitted
  actor: orchestrator
  note: Queued
- timestamp: 2026-12-26 05:15:30.871000+00:00
  status: approved
  actor: taskyard
  note: "Risk low is within max_auto_risk low"
- timestamp: 2026-12-26 05:15:31.148000+00:00
  status: in-progress
  actor: builder
  note: "Claimed by builder"
  run: 1
- timestamp: 2026-12-26 05:15:31.227000+00:00
  status: completed
  actor: builder
  note: ""
  run: 1
retry_policy:
  next_retry_at: null
  retry_count: 0
taskyard:
  format: 1
  name: claimed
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
  runs:
  - "n": 1
    kind: claim
    cause: start
    worker: builder
    lease:
      until: "2026-12-26T05:30:31.148Z"
      length_s: 900
    started_at: "2026-12-26T05:15:31.148Z"
    ended_at: "2026-12-26T05:15:31.227Z"
    outcome: completed
    unfinished: 1
  owner: builder
