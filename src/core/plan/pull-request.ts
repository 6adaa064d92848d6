// Which work `taskyard pr` may push.
import { isMerged } from "../landing/state.ts";
import { Refusal } from "../refusal.ts";
import { idOf, stateOf } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { hasAttempts, isPlan } from "./group.ts";

export function pullRequestProblem(task: Task): Refusal | undefined {
  const { worktree, member } = task.taskyard;
  const wrongState = (cause: string) => new Refusal("wrong_state", `${idOf(task)} ${cause}`);
  if (member?.plan) return wrongState(`lands on its plan's branch. Use \`taskyard pr ${member.plan}\`.`);
  if (hasAttempts(task)) return wrongState("has no winner yet. Accept one of its attempts.");
  if (!worktree) return wrongState("has no branch of its own. Only a plan or a task in a worktree has one.");
  if (isMerged(task)) return wrongState(`has landed on ${worktree.base} already. Push that branch yourself.`);
  if (isPlan(task) ? stateOf(task) === "discarded" : stateOf(task) !== "accepted")
    return wrongState(`is ${stateOf(task)}. Only accepted work is pushed.`);
  return undefined;
}
