// What the agent that does a task says of it: that it has begun, and how it ended.

import { type Caller, operatorOnly } from "../config/caller.ts";
import { Refusal } from "../refusal.ts";
import { askForVerify } from "../run/chores.ts";
import { openClaim, verifyIfDue } from "../run/claims.ts";
import { closeRun, endRun, withLatestRun } from "../run/runs.ts";
import type { Run } from "../task/account.ts";
import { staleRun } from "../task/actions.ts";
import { moveTo, type Step } from "../task/history.ts";
import { backendOf, idOf, latestRun, needsEvidence, openRun, runNumber } from "../task/state.ts";
import { type Task, withAccount } from "../task/task.ts";
import { clip, firstLine } from "../text.ts";
import { notFrom, notTheirs, quoted, wrongState } from "./access.ts";
import { isLeftOpen } from "./launch.ts";

const FROM = {
  "in-progress": ["approved"],
  completed: ["in-progress"],
  failed: ["submitted", "pending-approval", "approved", "in-progress"],
};
const WAY_OUT: Record<string, string> = {
  approved: "Set it to in-progress first.",
  parked: "Repeat this once it has been unparked.",
};
const DETAIL_CHARS_MAX = 300;

/** The run that a report speaks of: the latest, while it is open or its outcome is unknown. */
export function unsettledRun(task: Task): Run | undefined {
  const run = latestRun(task);
  return run?.outcome === "unknown" ? run : openRun(task);
}

export function updateProblem(task: Task, status: keyof typeof FROM): Refusal | undefined {
  // A launched agent may have done the work without ever claiming it.
  const isAllowed = FROM[status].includes(task.status) || (isLeftOpen(task) && task.status === "approved");
  if (!isAllowed) return notFrom(task, status, FROM[status], WAY_OUT[task.status]);
  const { busy, cancel } = task.taskyard;
  if (unsettledRun(task)?.kind === "adapter")
    return wrongState(
      task,
      "has a supervised run, which its adapter's result ends. Finish the work, or cancel it.",
    );
  if (busy) return wrongState(task, `has a ${busy.action} going on. Repeat this once that has ended.`);
  if (status !== "in-progress") return undefined;
  if (cancel) return wrongState(task, `is being cancelled by ${cancel.by}. Do not work on it.`);
  const backend = backendOf(task);
  return backend
    ? wrongState(task, `is for backend ${backend}, and cannot be claimed. Start it.`)
    : undefined;
}

/**
 * An agent whose claim was taken from it may still be working, so from then on a report must name its
 * run. Claims of plain queue tasks are exempt: their clients know nothing of runs.
 */
function unnamedRunProblem(task: Task): Refusal | undefined {
  const { runs, input } = task.taskyard;
  const lost = runs.findLast(
    ({ kind, closed_by, lease }) => kind === "claim" && closed_by && (lease || input),
  );
  if (!lost) return undefined;
  return new Refusal(
    "stale_run",
    `Run ${lost.n} of task ${idOf(task)} was closed by ${lost.closed_by}, so a report needs expected_run. Give the run that you claimed.`,
  );
}

/** For a report that names the latest run, when that run is over. */
function settledRunProblem(task: Task): Refusal | undefined {
  if (runNumber(task) === 0 || unsettledRun(task)) return undefined;
  return new Refusal(
    "stale_run",
    `Run ${runNumber(task)} of task ${idOf(task)} has ended already. Claim the task again to work on it.`,
  );
}

export function namedRunProblem(
  task: Task,
  caller: Caller,
  status: keyof typeof FROM,
  expected: number | undefined,
): Refusal | undefined {
  const isReport = status !== "in-progress";
  if (expected !== undefined)
    return staleRun(task, expected) ?? (isReport ? settledRunProblem(task) : undefined);
  return isReport && caller.kind !== "operator" ? unnamedRunProblem(task) : undefined;
}

export function reporterProblem(task: Task, caller: Caller, onBehalfOf?: string): Refusal | undefined {
  if (!onBehalfOf) return notTheirs(caller, task, "target_agent", "update");
  if (onBehalfOf === task.target_agent) return operatorOnly(caller, "act on behalf of an agent");
  return new Refusal(
    "invalid_input",
    `on_behalf_of must be the task's target_agent (${quoted(task.target_agent)}), not ${quoted(onBehalfOf)}.`,
  );
}

/** Opens a claim with no lease, unless there is a run to join. */
export function beginWork(task: Task, step: Step, now: number): Task {
  const run = unsettledRun(task);
  if (run && !isLeftOpen(task)) return moveTo(task, "in-progress", { ...step, run: run.n }, now);
  const free = run ? closeRun(task, { outcome: "failed", reason: run.reason }, now) : task;
  return openClaim(free, { owner: task.target_agent }, step, now);
}

export interface Report {
  outcome: "completed" | "failed";
  output?: string;
  unfinished?: number;
}

export function endWork(task: Task, report: Report, step: Step, now: number): Task {
  const { outcome, output = task.result.output } = report;
  const run = unsettledRun(task);
  const reported = { ...task, result: { ...task.result, output } };
  // A launch goes on until its process ends.
  if (run?.kind === "launch" && !run.outcome) return moveTo(reported, outcome, { ...step, run: run.n }, now);
  if (run) {
    const cause = outcome === "failed" ? clip(firstLine(step.note || (output ?? "")), DETAIL_CHARS_MAX) : "";
    const ended = endRun(task, { ...report, detail: cause || undefined }, step, now);
    const closed_by = step.actor === run.worker ? undefined : step.actor;
    return verifyIfDue(withLatestRun(ended, { closed_by }), step.actor);
  }
  if (outcome === "completed" && needsEvidence(task)) return askForVerify(reported, step, now);
  const unasked = withAccount(reported, { pending: undefined, unsent: task.taskyard.pending?.prompt });
  return moveTo(unasked, outcome, step, now);
}
