// A group's own status follows from its members.

import { SYSTEM } from "../task/actors.ts";
import { moveTo } from "../task/history.ts";
import { idOf, runNumber, stateOf, verdictOf } from "../task/state.ts";
import type { State } from "../task/states.ts";
import { type Status, type Task, withAccount } from "../task/task.ts";
import { discard } from "../verdict/verdict.ts";
import { isPlan, isStopped, isWorking } from "./group.ts";
import type { Group } from "./schema.ts";
import { isFinished, isIdle, ownMembers, type Placed, type Standing } from "./standing.ts";

export function withGroup(task: Task, changes: Partial<Group>): Task {
  const { group } = task.taskyard;
  return group ? withAccount(task, { group: { ...group, ...changes } }) : task;
}

const moved = (task: Task, status: Status, note: string, now: number): Task =>
  task.status === status ? task : moveTo(task, status, { actor: SYSTEM, note }, now);

/** There is more to its branch than was accepted or merged. */
export function reopened(plan: Task, note: string, now: number): Task {
  const { worktree } = plan.taskyard;
  const unmerged = worktree?.merged
    ? withAccount(plan, { worktree: { ...worktree, merged: undefined } })
    : plan;
  return moved(unmerged, "in-progress", note, now);
}

const WORDS: Partial<Record<Standing, string>> = {
  done: "landed",
  needy: "need you",
  held: "held",
  stranded: "stranded",
  discarded: "discarded",
};

const summaryOf = (own: Placed[]): string =>
  Object.entries(WORDS)
    .map(([standing, word]) => [own.filter((placed) => placed.standing === standing).length, word])
    .filter(([count]) => count !== 0)
    .map((words) => words.join(" "))
    .join(", ");

/** A standstill is new if anything has run since the last one. */
function withStandstill(plan: Task, all: Placed[], own: Placed[]): Task {
  const jobs = all.reduce((sum, { task }) => sum + runNumber(task) + (task.taskyard.last_chore?.n ?? 0), 0);
  const isNew = isIdle(all) && plan.taskyard.group?.idle?.jobs !== jobs;
  return isNew ? withGroup(plan, { idle: { jobs, summary: summaryOf(own) } }) : plan;
}

function settledPlan(plan: Task, all: Placed[], now: number): Task {
  const own = ownMembers(plan, all);
  const onBranch = own.filter(({ task }) => !task.taskyard.member?.resolves);
  const isQuiet = !all.some(({ task }) => isWorking(task) && !task.taskyard.member?.resolves);
  if (plan.status === "parked" || plan.taskyard.busy) return plan;
  if (isQuiet && onBranch.every(isFinished)) {
    if (stateOf(plan) === "discarded") return plan;
    const unstopped = plan.taskyard.cancel ? withAccount(plan, { cancel: undefined }) : plan;
    return withStandstill(moved(unstopped, "completed", "Each task is merged or discarded", now), all, own);
  }
  if (isStopped(plan)) return isQuiet ? moved(plan, "cancelled", "Its tasks have stopped", now) : plan;
  if (plan.status === "approved") return plan;
  return withStandstill(reopened(plan, "It has open tasks", now), all, own);
}

/** With no winner, a task is in the first of these states that one of its attempts is in. */
const ATTEMPT_STATES: [status: Status, states: State[]][] = [
  ["in-progress", ["in-progress", "unknown"]],
  ["completed", ["completed"]],
  ["pending-approval", ["pending-approval"]],
  ["approved", ["approved", "parked"]],
  ["failed", ["failed"]],
  ["cancelled", ["cancelled"]],
];

function withoutWinner(task: Task, all: Placed[], now: number): Task {
  const states = all.map(({ task: attempt }) => stateOf(attempt));
  if (states.every((state) => state === "discarded")) {
    if (stateOf(task) === "discarded") return task;
    const note = "Each attempt is discarded";
    return discard(moved(task, "cancelled", note, now), { actor: SYSTEM, note }, now);
  }
  const isAnyActive = all.some(({ standing }) => standing === "working" || standing === "waiting");
  const [found = "in-progress"] =
    ATTEMPT_STATES.find(([, some]) => some.some((one) => states.includes(one))) ?? [];
  const note = "As its attempts stand";
  // Only a change of status ends a verdict.
  const unjudged = verdictOf(task) ? moved(task, "in-progress", note, now) : task;
  return moved(unjudged, isAnyActive ? "in-progress" : found, note, now);
}

function settledAttempts(given: Task, all: Placed[], now: number): Task {
  const hasStopped =
    given.taskyard.cancel && isIdle(all) && !all.some(({ task }) => task.status === "approved");
  const task = hasStopped ? withAccount(given, { cancel: undefined }) : given;
  const { winner } = task.taskyard.group ?? {};
  const won = all.find((placed) => idOf(placed.task) === winner?.id)?.task;
  if (!winner) return withoutWinner(task, all, now);
  // Its own record is written after the one that names it.
  if (!won || won.history.length <= winner.entry) return task;
  if (stateOf(won) === "discarded") return withoutWinner(withGroup(task, { winner: undefined }), all, now);
  const { merged } = won.taskyard.worktree ?? {};
  const current = merged === winner.merged ? task : withGroup(task, { winner: { ...winner, merged } });
  return stateOf(won) === "accepted"
    ? current
    : withoutWinner(
        current,
        all.filter((one) => one.task === won),
        now,
      );
}

/** Returns the same record where nothing has changed. */
export function settledGroup(group: Task, all: Placed[], now: number): Task {
  if (group.taskyard.group?.saving || group.queue_location !== "queue" || all.length === 0) return group;
  return isPlan(group) ? settledPlan(group, all, now) : settledAttempts(group, all, now);
}
