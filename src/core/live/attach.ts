// When a person may take over a task's session.

import { Refusal } from "../refusal.ts";
import { wrongState } from "../task/actions.ts";
import { isGroup, kindOf } from "../task/kinds.ts";
import { idOf, latestRun, openRun } from "../task/state.ts";
import type { Task } from "../task/task.ts";

export const cannotAttach = (task: Task, why: string, code: Refusal["code"] = "wrong_state"): Refusal =>
  new Refusal(code, `Cannot attach to task ${idOf(task)}: ${why}`);

export const sessionIdOf = (task: Task): string | undefined =>
  openRun(task)?.session_id ?? task.taskyard.session?.id;

/** A run that is live or asked for would have to be cancelled first. */
export const hasLiveOrPendingRun = (task: Task): boolean => Boolean(openRun(task) ?? task.taskyard.pending);

/** What stands in the way even if the task were stopped. */
export function attachProblem(task: Task): Refusal | undefined {
  if (isGroup(task)) return wrongState("continue", task, "attach to");
  if (kindOf(task) !== "backend")
    return cannotAttach(task, "it is done by a teammate or an agent of the queue, whose session is its own.");
  if (openRun(task)?.kind === "attach") return cannotAttach(task, "somebody is attached to it already.");
  if (!sessionIdOf(task)) {
    const why = latestRun(task)
      ? "its agent has given no session. Use continue or steer."
      : "it has no session, since it has not run. Start it first.";
    return cannotAttach(task, why);
  }
  return hasLiveOrPendingRun(task) ? undefined : wrongState("continue", task, "attach to");
}
