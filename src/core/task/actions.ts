// Who may do what to a task, and in which state. `next` in a reply and every refusal come from here.

import { type Caller, mayControl, mayUse } from "../config/caller.ts";
import { isDone } from "../landing/state.ts";
import { undeliveredCount, whyNotSteerable } from "../live/steering.ts";
import { groupStateProblem, isOpenToMember } from "../plan/actions.ts";
import { hasLanded } from "../plan/group.ts";
import { Refusal } from "../refusal.ts";
import { reviewerOf } from "../review/reviews.ts";
import type { Gist } from "./account.ts";
import { ACTIONS, type Action } from "./action-names.ts";
import { getsVerdict, isGroup, kindOf } from "./kinds.ts";
import { idOf, latestRun, latestWork, needsEvidence, runNumber, stateOf, termsOf } from "./state.ts";
import { type State, wayOutOf } from "./states.ts";
import { OPEN_STATUSES, type Task } from "./task.ts";

const FROM: Record<Action, readonly State[]> = {
  start: ["approved"],
  continue: ["completed", "accepted", "discarded", "failed", "cancelled"],
  steer: ["in-progress"],
  cancel: [...OPEN_STATUSES, "unknown"],
  accept: ["completed"],
  discard: ["completed", "accepted", "failed", "cancelled"],
  reconcile: ["unknown"],
  verify: ["completed", "failed", "cancelled"],
  merge: ["accepted"],
  review: ["completed"],
};

const RUNS_COMMANDS: Action[] = ["start", "continue", "steer", "verify", "merge", "review"];
/** These first stop a review that is going on. */
export const ENDS_A_REVIEW: Action[] = ["accept", "continue", "discard"];

export function permissionFor(action: Action, task: Task, caller: Caller): Refusal | undefined {
  const { backend, fallback, checks, setup, cwd } = termsOf(task) ?? {};
  const refusal = mayControl(caller, task);
  if (refusal) return refusal;
  if (isGroup(task) && action === "merge") return mayUse(caller, { cwd });
  // Even with no checks, a verify reads the files that the worker named.
  if (action === "verify") return mayUse(caller, { backend, checks, setup, cwd });
  if (RUNS_COMMANDS.includes(action)) return mayUse(caller, { backend, fallback, checks, setup });
  if (action !== "accept" || caller.kind === "operator" || workerOf(task) !== caller.name) return undefined;
  return new Refusal(
    "forbidden",
    `${caller.name} did this run of ${idOf(task)} and cannot accept it. Ask a lead or the operator.`,
  );
}

const workerOf = (task: Task) => (latestRun(task) ? latestWork(task)?.worker : task.target_agent);

export function staleRun(task: Task, expected: number): Refusal | undefined {
  if (expected === runNumber(task)) return undefined;
  return new Refusal(
    "stale_run",
    `Task ${idOf(task)} is at run ${runNumber(task)}, not ${expected}. Read that run, then decide again.`,
  );
}

export function staleEvidence(
  task: Task,
  { expected_evidence: expected }: { expected_evidence?: string },
): Refusal | undefined {
  // A plan's evidence is its branch's tip, which its record does not know.
  if (expected === undefined || isGroup(task) || expected === evidenceOf(task)?.digest) return undefined;
  return new Refusal(
    "stale_run",
    `The evidence for run ${runNumber(task)} of ${idOf(task)} has been replaced since you read it. Read it again, then decide.`,
  );
}

function stateProblem(action: Action, task: Task): string | undefined {
  const { busy, cancel, worktree } = task.taskyard;
  const state = stateOf(task);
  if (task.queue_location !== "queue") return `it is in ${task.queue_location}/. Submit a new task.`;
  if (isGroup(task)) return groupStateProblem(action, task);
  if (isOpenToMember(action, task)) return undefined;
  if (action === "steer") return whyNotSteerable(task);
  if (busy && !(busy.action === "review" && ENDS_A_REVIEW.includes(action)))
    return action === "cancel" ? undefined : `a ${busy.action} is going on. Wait for it, or cancel it.`;
  if (!FROM[action].includes(state)) {
    return `it is ${state}, and that needs ${FROM[action].join(", ")}. ${wayOutOf(state)}`;
  }
  if (action === "discard" && isDone(task))
    return `it is accepted, and its work is already in ${worktree?.base ?? "its directory"}. Continue it to undo that.`;
  if (!RUNS_COMMANDS.includes(action)) return undefined;
  if (!getsVerdict(task)) return "it is a queue task, which its target agent or the dispatcher takes up.";
  if (action === "start" && kindOf(task) === "board" && !task.taskyard.held)
    return "it is on the board, and starts when a teammate claims it.";
  if (action === "merge")
    return worktree ? undefined : "it has no worktree; its work is already in its directory.";
  const addsRun = action !== "review" && (action !== "verify" || state !== "completed");
  return cancel?.final && addsRun ? "the operator cancelled it for good. Submit a new task." : undefined;
}

export function wrongState(action: Action, task: Task, verb: string = action): Refusal | undefined {
  const problem = stateProblem(action, task);
  return problem ? new Refusal("wrong_state", `Cannot ${verb} task ${idOf(task)}: ${problem}`) : undefined;
}

/** The latest run's evidence as replies show it. Missing evidence is failed evidence, where some is due. */
export function evidenceOf(task: Task): Gist | undefined {
  const isDue = needsEvidence(task) && task.status === "completed" && !task.taskyard.busy;
  const missing = { passed: false, problems: ["No evidence was gathered. Call verify."], checked: false };
  const gist: Gist | undefined = latestRun(task)?.evidence ?? (isDue ? missing : undefined);
  // A record of version 0.1 has neither field.
  const { checked = Boolean(termsOf(task)?.checks.length), doubts = [] } = gist ?? {};
  return gist && { ...gist, checked, doubts };
}

/** The actions that would succeed with no override. `isBlocked`: the gate's first test fails, budget aside. */
export function nextActions(task: Task, caller: Caller, isBlocked: boolean): Action[] {
  const { pending } = task.taskyard;
  const isPointless: Partial<Record<Action, boolean>> = {
    // Any completed task can be reviewed, but that is suggested only where somebody has wanted it.
    review: !latestRun(task)?.evidence || !(reviewerOf(task) ?? task.taskyard.reviews),
    start: isBlocked || (pending !== undefined && !task.taskyard.held),
    continue: isBlocked,
    verify: isBlocked && task.status !== "completed",
    accept: undeliveredCount(task) > 0 || evidenceOf(task)?.passed === false,
    merge: hasLanded(task),
  };
  return ACTIONS.filter(
    (action) => !isPointless[action] && !stateProblem(action, task) && !permissionFor(action, task, caller),
  );
}
