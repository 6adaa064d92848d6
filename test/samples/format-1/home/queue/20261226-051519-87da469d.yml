id: 87da469d-6a41-58d6-9ced-3cc82be2be05
created: 2026-12-26 05:15:19.297000+00:00
source_agent: orchestrator
target_agent: "backend:echo"
task_type: build
risk_level: low
requires_approval: false
workflow_mode: semi-auto
status: completed
summary: "Say “héllo”: yes"
ttl_days: 30
payload:
  description: "Say “héllo”: yes\n  # and no more"
  context_refs: []
  priority: normal
result:
  output: "Once more"
  completed_by: taskyard
  completed_at: 2026-12-26 05:15:20.598000+00:00
history:
- timestamp: 2026-12-26 05:15:19.297000+00:00
  status: submitted
  actor: orchestrator
  note: Queued
- timestamp: 2026-12-26 05:15:19.297000+00:00
  status: approved
  actor: taskyard
  note: "Risk low is within max_auto_risk low"
- timestamp: 2026-12-26 05:15:19.497000+00:00
  status: in-progress
  actor: orchestrator
  note: "Run 1 started on echo"
  run: 1
- timestamp: 2026-12-26 05:15:20.047000+00:00
  status: completed
  actor: taskyard
  note: "Run 1 completed"
  run: 1
- timestamp: 2026-12-26 05:15:20.135000+00:00
  status: approved
  actor: orchestrator
  note: Continued
  action: continue
- timestamp: 2026-12-26 05:15:20.166000+00:00
  status: in-progress
  actor: orchestrator
  note: "Run 2 started on echo"
  run: 2
- timestamp: 2026-12-26 05:15:20.598000+00:00
  status: completed
  actor: taskyard
  note: "Run 2 completed"
  run: 2
- timestamp: 2026-12-26 05:15:20.644000+00:00
  status: completed
  actor: orchestrator
  note: Good
  action: accept
  run: 2
retry_policy:
  next_retry_at: null
  retry_count: 0
taskyard:
  format: 1
  name: accepted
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
  revised:
    timeout_s: 60
  runs:
  - "n": 1
    kind: adapter
    cause: start
    backend: echo
    supervision:
      home: 39671ed3-2f31-4e6d-b26f-e8746ddbd9aa
      token: "39be3a7e6e6908d7dc"
    started_at: "2026-12-26T05:15:19.497Z"
    ended_at: "2026-12-26T05:15:20.047Z"
    outcome: completed
    session_id: echo-my3yu41i-15991
    evidence:
      passed: true
      problems: []
  - "n": 2
    kind: adapter
    cause: continue
    backend: echo
    revise:
      timeout_s: 60
    supervision:
      home: 39671ed3-2f31-4e6d-b26f-e8746ddbd9aa
      token: f47a9a8ae83885f361
    started_at: "2026-12-26T05:15:20.166Z"
    ended_at: "2026-12-26T05:15:20.598Z"
    outcome: completed
    session_id: echo-my3yu41i-15991
    evidence:
      passed: true
      problems: []
  requests:
  - id: again
    digest: "94efcee950bcd8373a56d8d41522552b"
  session:
    id: echo-my3yu41i-15991
    state:
      turns: 2
  verdicts:
  - kind: accepted
    run: 2
    by: orchestrator
    at: "2026-12-26T05:15:20.644Z"
    entry: 7
    artifacts: []
