id: 7d7986d0-8a3e-4772-9d55-d37025fa37ab
created: 2026-12-26 05:15:31.349000+00:00
source_agent: orchestrator
target_agent: builder
task_type: build
risk_level: low
requires_approval: false
workflow_mode: semi-auto
status: submitted
summary: "A queue task"
ttl_days: 30
payload:
  description: "Export the rows."
  context_refs: []
  priority: normal
  amendments:
  - timestamp: 2026-12-26 05:15:31.398000+00:00
    actor: orchestrator
    reason: ""
    text: "Visible rows only."
result:
  output: null
  completed_by: null
  completed_at: null
history:
- timestamp: 2026-12-26 05:15:31.349000+00:00
  status: submitted
  actor: orchestrator
  note: Queued
- timestamp: 2026-12-26 05:15:31.398000+00:00
  status: submitted
  actor: orchestrator
  note: ""
  action: amend
retry_policy:
  next_retry_at: null
  retry_count: 0
