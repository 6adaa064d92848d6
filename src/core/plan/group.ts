// What can be read off the record of a plan, of a task with attempts, or of one of their members.

import { uuidOf } from "../ids.ts";
import { failedMerge, isMerged } from "../landing/state.ts";
import type { Input } from "../task/input.ts";
import { kindOf } from "../task/kinds.ts";
import { openRun } from "../task/state.ts";
import type { Task } from "../task/task.ts";

export const isPlan = (task: Task): boolean => kindOf(task) === "plan";

export const hasAttempts = (task: Task): boolean => kindOf(task) === "attempts";

/** The ids of its groups, the innermost first: an attempt at a plan's task belongs to both. */
export function groupIdsOf({ taskyard: { member } }: Task): string[] {
  return [member?.attempt_of, member?.plan].filter((id) => id !== undefined);
}

export const groupUuidsOf = (task: Task): string[] => groupIdsOf(task).map(uuidOf);

/** Processes of the task may live, or are about to. */
export const isWorking = (task: Task): boolean =>
  openRun(task) !== undefined || task.taskyard.busy !== undefined;

/** Another program's cancel of a plan counts too. A task with attempts is `cancelled` only because they are. */
export const isStopped = (group: Task): boolean =>
  group.taskyard.cancel !== undefined || (isPlan(group) && ["cancelled", "failed"].includes(group.status));

/** The branch that a clone must fetch, or make, for a plan with `repo` and for its tasks. */
export function planBranchOf({ taskyard: { group, member, input, worktree } }: Task) {
  return group && input?.repo && worktree
    ? { name: worktree.branch, from: worktree.base }
    : member?.plan_branch;
}

/** The files in which its last merge met a conflict, while no task has been added for that. */
export function unresolvedConflicts(plan: Task): string[] | undefined {
  const failure = isPlan(plan) ? failedMerge(plan) : undefined;
  return failure?.fault === "work" && failure.n !== plan.taskyard.group?.resolver?.chore
    ? failure.conflicts
    : undefined;
}

/** A task with attempts has landed when its winner has. */
export const hasLanded = (task: Task): boolean =>
  isMerged(task) || task.taskyard.group?.winner?.merged === true;

/** The terms of a member that its groups decide, whatever a project's file says. */
export function setByGroups({ taskyard: { member, input } }: Task): Partial<Input> {
  return {
    ...(member?.plan && { base: input?.base, land: input?.land }),
    ...(member?.attempt_of && { max_cost_usd: undefined, max_tokens: undefined }),
  };
}
