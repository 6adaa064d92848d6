id: 120c1e3b-edf6-558b-827d-efdda59de4e7
created: 2026-12-26 05:15:21.348000+00:00
source_agent: orchestrator
target_agent: "backend:echo"
task_type: build
risk_level: low
requires_approval: false
workflow_mode: semi-auto
status: completed
summary: "Do false-done"
ttl_days: 30
payload:
  description: "Do false-done"
  context_refs: []
  priority: normal
result:
  output: "The work of run 1 was checked, and it is not done. Mend this:\n- Artifact missing.md is missing.\n- Check \"echo red; false\" failed with exit code 1.\n\nOutput of `echo red; false`:\nred\n"
  completed_by: taskyard
  completed_at: 2026-12-26 05:15:23.367000+00:00
history:
- timestamp: 2026-12-26 05:15:21.348000+00:00
  status: submitted
  actor: orchestrator
  note: Queued
- timestamp: 2026-12-26 05:15:21.348000+00:00
  status: approved
  actor: taskyard
  note: "Risk low is within max_auto_risk low"
- timestamp: 2026-12-26 05:15:21.375000+00:00
  status: in-progress
  actor: orchestrator
  note: "Run 1 started on echo"
  run: 1
- timestamp: 2026-12-26 05:15:22.088000+00:00
  status: completed
  actor: taskyard
  note: "Run 1 completed"
  run: 1
- timestamp: 2026-12-26 05:15:22.088000+00:00
  status: approved
  actor: taskyard
  note: "Sent back"
  action: retry
- timestamp: 2026-12-26 05:15:22.243000+00:00
  status: in-progress
  actor: taskyard
  note: "Run 2 started on echo"
  run: 2
- timestamp: 2026-12-26 05:15:23.367000+00:00
  status: completed
  actor: taskyard
  note: "Run 2 completed"
  run: 2
retry_policy:
  next_retry_at: null
  retry_count: 0
taskyard:
  format: 1
  name: false-done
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
    artifacts:
    - "missing.md"
    checks:
    - "echo red; false"
    retries: 1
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
      token: b6b26a95ea850b0c3f
    started_at: "2026-12-26T05:15:21.375Z"
    ended_at: "2026-12-26T05:15:22.088Z"
    outcome: completed
    session_id: echo-my3yu5jx-16184
    evidence:
      passed: false
      problems:
      - "Artifact missing.md is missing."
      - "Check \"echo red; false\" failed with exit code 1."
  - "n": 2
    kind: adapter
    cause: retry
    backend: echo
    supervision:
      home: 39671ed3-2f31-4e6d-b26f-e8746ddbd9aa
      token: "8793ce87d7722b3a3f"
    started_at: "2026-12-26T05:15:22.243Z"
    ended_at: "2026-12-26T05:15:23.367Z"
    outcome: completed
    session_id: echo-my3yu5jx-16184
    evidence:
      passed: false
      problems:
      - "Artifact missing.md is missing."
      - "Check \"echo red; false\" failed with exit code 1."
  session:
    id: echo-my3yu5jx-16184
    state:
      turns: 2
