id: dfbb2065-109a-5631-af38-68a4d355471c
created: 2026-12-26 05:15:20.687000+00:00
source_agent: orchestrator
target_agent: "backend:writer"
task_type: build
risk_level: low
requires_approval: false
workflow_mode: semi-auto
status: completed
summary: "Do proved"
ttl_days: 30
payload:
  description: "Do proved"
  context_refs: []
  priority: normal
result:
  output: "Wrote report.md"
  completed_by: taskyard
  completed_at: 2026-12-26 05:15:21.277000+00:00
history:
- timestamp: 2026-12-26 05:15:20.687000+00:00
  status: submitted
  actor: orchestrator
  note: Queued
- timestamp: 2026-12-26 05:15:20.687000+00:00
  status: approved
  actor: taskyard
  note: "Risk low is within max_auto_risk low"
- timestamp: 2026-12-26 05:15:20.724000+00:00
  status: in-progress
  actor: orchestrator
  note: "Run 1 started on writer"
  run: 1
- timestamp: 2026-12-26 05:15:21.277000+00:00
  status: completed
  actor: taskyard
  note: "Run 1 completed"
  run: 1
retry_policy:
  next_retry_at: null
  retry_count: 0
taskyard:
  format: 1
  name: proved
  input:
    backend: writer
    options: {}
    cwd: "/srv/sample/shop"
    runs_on: []
    depends_on: []
    workflow_mode: semi-auto
    priority: normal
    risk_level: low
    requires_approval: false
    timeout_s: 3600
    max_tokens: 1000
    materials: []
    allow: []
    forbid: []
    artifacts:
    - "report.md"
    checks:
    - "grep -q written report.md"
    retries: 0
    accept: manual
    isolation: none
    setup: []
  runs:
  - "n": 1
    kind: adapter
    cause: start
    backend: writer
    supervision:
      home: 39671ed3-2f31-4e6d-b26f-e8746ddbd9aa
      token: de985e13b35db182ac
    started_at: "2026-12-26T05:15:20.724Z"
    ended_at: "2026-12-26T05:15:21.277Z"
    outcome: completed
    evidence:
      passed: true
      problems: []
