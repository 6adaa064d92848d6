id: dc554c25-3019-5bd9-a6f6-4c02667575bd
created: 2026-12-26 05:15:28.596000+00:00
source_agent: orchestrator
target_agent: "backend:echo"
task_type: build
risk_level: low
requires_approval: false
workflow_mode: semi-auto
status: in-progress
summary: "Do lost"
ttl_days: 30
payload:
  description: "Do lost"
  context_refs: []
  priority: normal
result:
  output: null
  completed_by: null
  completed_at: null
history:
- timestamp: 2026-12-26 05:15:28.596000+00:00
  status: submitted
  actor: orchestrator
  note: Queued
- timestamp: 2026-12-26 05:15:28.596000+00:00
  status: approved
  actor: taskyard
  note: "Risk low is within max_auto_risk low"
- timestamp: 2026-12-26 05:15:28.671000+00:00
  status: in-progress
  actor: orchestrator
  note: "Run 1 started on echo"
  run: 1
- timestamp: 2026-12-26 05:15:30.778000+00:00
  status: in-progress
  actor: taskyard
  note: "Run 1 unknown: supervisor_lost"
  run: 1
retry_policy:
  next_retry_at: null
  retry_count: 0
taskyard:
  format: 1
  name: lost
  input:
    backend: echo
    options:
      delay_ms: 600000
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
      token: ba97a0283e99902e8b
    started_at: "2026-12-26T05:15:28.671Z"
    ended_at: "2026-12-26T05:15:30.778Z"
    outcome: unknown
    reason: supervisor_lost
    detail: "Its supervisor ended before it recorded an outcome. Call reconcile for the facts."
    session_id: echo-my3yub3v-16965
  session:
    id: echo-my3yub3v-16965
    state:
      turns: 1
