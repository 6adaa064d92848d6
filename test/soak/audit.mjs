// Holds the records against the workers' ledger, and against what the orchestrator was told.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

function recordsIn(queue) {
  const names = readdirSync(queue).filter((name) => name.endsWith(".yml"));
  return names.map((name) => parse(readFileSync(join(queue, name), "utf8")));
}

/** Whether the recorded outcome is what happened. */
function isTrue(run, { starts, ending }, story) {
  if (run.outcome === "completed") return ending === "done" || ending === "lied";
  if (run.closed_by) return true;
  if (run.outcome === "cancelled") return story.cancelledRuns.has(run.n);
  if (run.reason === "not_started") return starts.length === 0;
  if (run.reason === "timeout")
    return Date.parse(run.ended_at) - Date.parse(run.started_at) >= story.input.timeout_s * 1000;
  // A killed server may have been about to prepare a claim.
  if (run.reason === "setup_failed") return run.kind === "claim" && starts.length === 0;
  return run.outcome === "failed" && ending === "failed";
}

function isEvidenceTrue({ n, evidence }, { ending }, story) {
  if (evidence.passed) return ending === "done";
  // A cancel that comes after the result leaves the run completed, and stops its checks.
  const wasCutShort =
    story.cancelledRuns.has(n) && evidence.problems.every((text) => text.endsWith("could not run."));
  return ending !== "done" || wasCutShort;
}

function* runFaults(record, run, truth, story) {
  const isSupervised = run.kind === "adapter";
  if (truth.starts.length > 1) yield `started ${truth.starts.length} times`;
  if (!isTrue(run, truth, story))
    yield `is ${run.outcome} (${run.reason}), but the worker noted ${truth.ending}`;
  if ((story.outcomes.get(run.n) ?? run.outcome) !== run.outcome)
    yield `changed its outcome to ${run.outcome}`;
  if (!isSupervised) return;
  if (run.closed_by && !story.killedRuns.has(run.n))
    yield "was unknown, though its supervisor was not killed";
  if (!run.closed_by && truth.starts[0]?.at > Date.parse(run.ended_at)) yield "began after it had ended";
  if (!run.closed_by && run.outcome === "completed" && !isEvidenceTrue(run, truth, story))
    yield `has evidence that says ${run.evidence.passed}, but the worker ${truth.ending}`;
  if (record.taskyard.runs[run.n]?.cause === "retry" && (run.closed_by || run.outcome === "cancelled"))
    yield "was retried after it was unknown or cancelled";
}

/** By the store's account, and by the orchestrator's where only the orchestrator can accept. */
function acceptanceTime(record, story) {
  const recorded = record.taskyard.verdicts?.find(({ kind }) => kind === "accepted")?.at;
  const asked = story.input.accept === "checks" ? 0 : (story.firstAcceptAt ?? Infinity);
  return recorded ? Math.max(Date.parse(recorded), asked) : Infinity;
}

function* taskFaults(story, records, ledger) {
  const record = records.get(story.id);
  if (!record) return yield "is lost";
  for (const note of story.notes) {
    if (!record.history.some((entry) => entry.note === note)) yield `has lost ${note}`;
  }
  const { runs, requests = [] } = record.taskyard;
  if (runs.filter(({ cause }) => cause === "continue").length > requests.length)
    yield "was continued too often";
  if (runs.filter(({ cause }) => cause === "retry").length > story.input.retries)
    yield "was retried too often";
  const { dependency } = story;
  const readyAt = dependency ? acceptanceTime(records.get(dependency.id), dependency) : 0;
  for (const run of runs) {
    const truth = ledger.run(record.id, run.n);
    if (truth.starts[0]?.at < readyAt) yield `began run ${run.n} before ${dependency.id} was accepted`;
    for (const fault of runFaults(record, run, truth, story)) yield `run ${run.n} ${fault}`;
  }
}

export function audit({ home, ledger, stories, fault, count }) {
  const all = recordsIn(join(home, "queue"));
  const records = new Map(all.map((record) => [record.taskyard.name, record]));
  if (all.length !== stories.size) fault(`${stories.size} tasks have ${all.length} files`);
  for (const story of stories.values()) {
    for (const text of taskFaults(story, records, ledger)) fault(`${story.id} ${text}`);
    if (story.dependency && records.get(story.id)?.taskyard.runs.length > 0) count("dependents run");
  }

  const runsOf = new Map(all.map(({ id, taskyard }) => [id, taskyard.runs]));
  const requests = new Set();
  for (const { uuid, n, starts } of ledger.all().filter(({ starts }) => starts.length > 0)) {
    const run = runsOf.get(uuid)?.[n - 1];
    const { request } = starts[0];
    if (!run) fault(`Run ${n} of ${uuid} started, and is not recorded`);
    if (run?.cause !== "retry" && requests.has(request)) fault(`${request} was worked on twice`);
    requests.add(request);
    count("starts in the ledger");
  }
  for (const { outcome, reason, closed_by, evidence } of [...runsOf.values()].flat()) {
    const why = closed_by && outcome !== "cancelled" ? "reconciled" : reason;
    const label = evidence?.passed === false ? "false done, caught" : why;
    count(`runs ${outcome}${label ? ` (${label})` : ""}`);
  }
}
