id: 820ada32-baed-55d7-83e4-9f9f07e3685b
created: 2026-12-26 05:15:24.698000+00:00
source_agent: orchestrator
target_agent: "backend:echo"
task_type: build
risk_level: low
requires_approval: false
workflow_mode: semi-auto
status: completed
summary: "Do discarded"
ttl_days: 30
payload:
  description: "Do discarded"
  context_refs: []
  priority: normal
result:
  output: "Do discarded"
  completed_by: taskyard
  completed_at: 2026-12-26 05:15:25.502000+00:00
history:
- timestamp: 2026-12-26 05:15:24.698000+00:00
  status: submitted
  actor: orchestrator
  note: Queued
- timestamp: 2026-12-26 05:15:24.698000+00:00
  status: approved
  actor: taskyard
  note: "Risk low is within max_auto_risk low"
- timestamp: 2026-12-26 05:15:24.749000+00:00
  status: in-progress
  actor: orchestrator
  note: "Run 1 started on echo"
  run: 1
- timestamp: 2026-12-26 05:15:25.502000+00:00
  status: completed
  actor: taskyard
  note: "Run 1 completed"
  run: 1
- timestamp: 2026-12-26 05:15:25.565000+00:00
  status: completed
  actor: orchestrator
  note: "Run 1 discarded"
  action: discard
  run: 1
retry_policy:
  next_retry_at: null
  retry_count: 0
taskyard:
  format: 1
  name: discarded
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
  runs:
  - "n": 1
    kind: adapter
    cause: start
    backend: echo
    supervision:
      home: 39671ed3-2f31-4e6d-b26f-e8746ddbd9aa
      token: d63ccab029683ffa92
    started_at: "2026-12-26T05:15:24.749Z"
    ended_at: "2026-12-26T05:15:25.502Z"
    outcome: completed
    session_id: echo-my3yu88n-16468
    evidence:
      passed: true
      problems: []
  session:
    id: echo-my3yu88n-16468
    state:
      turns: 1
  verdicts:
  - kind: discarded
    run: 1
    by: orchestrator
    at: "2026-12-26T05:15:25.565Z"
    entry: 4
