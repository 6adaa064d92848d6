id: 4d922046-6609-57ee-ad72-ee29044ad063
created: 2026-12-26 05:15:26.320000+00:00
source_agent: orchestrator
target_agent: "backend:writer"
task_type: build
risk_level: low
requires_approval: false
workflow_mode: semi-auto
status: completed
summary: "Do merged"
ttl_days: 30
payload:
  description: "Do merged"
  context_refs: []
  priority: normal
result:
  output: "Wrote report.md"
  completed_by: taskyard
  completed_at: 2026-12-26 05:15:27.764000+00:00
history:
- timestamp: 2026-12-26 05:15:26.320000+00:00
  status: submitted
  actor: orchestrator
  note: Queued
- timestamp: 2026-12-26 05:15:26.320000+00:00
  status: approved
  actor: taskyard
  note: "Risk low is within max_auto_risk low"
- timestamp: 2026-12-26 05:15:26.402000+00:00
  status: in-progress
  actor: orchestrator
  note: "Run 1 started on writer"
  run: 1
- timestamp: 2026-12-26 05:15:27.764000+00:00
  status: completed
  actor: taskyard
  note: "Run 1 completed"
  run: 1
- timestamp: 2026-12-26 05:15:27.799000+00:00
  status: completed
  actor: orchestrator
  note: "Run 1 accepted"
  action: accept
  run: 1
- timestamp: 2026-12-26 05:15:28.546000+00:00
  status: completed
  actor: orchestrator
  note: "The merge succeeded"
  action: merge
  run: 1
retry_policy:
  next_retry_at: null
  retry_count: 0
taskyard:
  format: 1
  name: merged
  input:
    backend: writer
    options: {}
    cwd: "/srv/sample/repo"
    runs_on: []
    depends_on: []
    workflow_mode: semi-auto
    priority: normal
    risk_level: low
    requires_approval: false
    timeout_s: 3600
    materials: []
    allow:
    - "*.md"
    forbid: []
    artifacts: []
    checks:
    - "test -s report.md"
    retries: 0
    accept: manual
    isolation: worktree
    setup: []
  repository: "/srv/sample/repo"
  worktree:
    path: "/srv/sample/home/worktrees/4d922046-6609-57ee-ad72-ee29044ad063"
    branch: "taskyard/merged"
    base: main
    merged: true
  runs:
  - "n": 1
    kind: adapter
    cause: start
    backend: writer
    supervision:
      home: 39671ed3-2f31-4e6d-b26f-e8746ddbd9aa
      token: aca9eb430ecf319c0f
    started_at: "2026-12-26T05:15:26.402Z"
    ended_at: "2026-12-26T05:15:27.764Z"
    outcome: completed
    evidence:
      passed: true
      problems: []
    commit: b7a88d76685482afd2435947bc91e412230e5f1e
  verdicts:
  - kind: accepted
    run: 1
    by: orchestrator
    at: "2026-12-26T05:15:27.799Z"
    entry: 4
    artifacts: []
    commit: b7a88d76685482afd2435947bc91e412230e5f1e
  last_chore:
    action: merge
    "n": 1
    at: "2026-12-26T05:15:28.546Z"
    home: 39671ed3-2f31-4e6d-b26f-e8746ddbd9aa
    ok: true
