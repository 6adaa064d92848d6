// Which actions the record of a plan, or of a task with attempts, takes in which state.

import { idOf, stateOf } from "../task/state.ts";
import type { State } from "../task/states.ts";
import type { Task } from "../task/task.ts";

const FROM: Record<"plan" | "attempts", Record<string, State[] | undefined>> = {
  plan: {
    start: ["approved", "cancelled"],
    cancel: ["approved", "in-progress", "parked"],
    accept: ["completed"],
    discard: ["completed", "accepted", "cancelled"],
    merge: ["accepted"],
  },
  attempts: {
    start: ["approved"],
    cancel: ["pending-approval", "approved", "in-progress"],
    discard: ["completed", "failed", "cancelled"],
    merge: ["accepted"],
  },
};

const WAY_OUT: Partial<Record<State, string>> = {
  "in-progress": "Wait for it; a wait names the tasks that need you.",
  completed: "Read its diff, then accept it.",
};

export function groupStateProblem(action: string, task: Task): string | undefined {
  const { group, busy, cancel, worktree } = task.taskyard;
  const state = stateOf(task);
  if (!group) return undefined;
  const from = FROM[group.kind][action];
  if (!from) {
    return group.kind === "plan"
      ? "it is a plan, which has no run of its own. Name one of its tasks."
      : `it stands for its attempts. Name one of them, such as ${group.winner?.id ?? `${idOf(task)}.1`}.`;
  }
  if (busy)
    return action === "cancel" ? undefined : `a ${busy.action} is going on. Wait for it, or cancel it.`;
  if (group.kind === "plan" && action === "start") {
    if (cancel?.final) return "the operator cancelled it for good. Submit a new plan.";
    // Its tasks may still be stopping.
    if (cancel && state === "in-progress") return undefined;
  }
  if (action === "discard" && state === "in-progress")
    return "it is in-progress. Cancel it first, or discard only the tasks that you do not want.";
  if (group.kind === "plan" && state === "in-progress" && (action === "accept" || action === "merge"))
    return "it is in-progress. Each of its tasks must land or be discarded first; its report names those that need you.";
  if (!from.includes(state))
    return `it is ${state}, and that needs ${from.join(", ")}. ${WAY_OUT[state] ?? "See next for what is possible."}`;
  if (action === "discard" && worktree?.merged) return "it has landed. Revert its commits to undo it.";
  const hasNoBranch = group.kind === "plan" && action === "merge" && !worktree;
  return hasNoBranch ? "it has no branch; its tasks worked in its directory." : undefined;
}

/** A member that has not begun may be dropped, or its plan could never be completed. A losing attempt may yet win. */
export function isOpenToMember(action: string, task: Task): boolean {
  const { member, busy } = task.taskyard;
  if (!member || busy) return false;
  if (action === "discard") return ["pending-approval", "approved"].includes(stateOf(task));
  const isLoser = member.attempt_of !== undefined && stateOf(task) === "discarded";
  return action === "accept" && isLoser && task.status === "completed";
}
