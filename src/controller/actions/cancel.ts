import { cancel } from "../../core/cancel.ts";
import { CLAIM_NOT_STOPPED } from "../../core/claims.ts";
import { latestRun, stateOf } from "../../core/state.ts";
import type { Task } from "../../core/task.ts";
import { markedProcesses, type Process } from "../../platform/processes.ts";
import { stopAll } from "../../platform/stop.ts";
import type { Context } from "../context.ts";
import { markOf } from "../launching.ts";
import type { ActionHandler, Extras } from "./action.ts";

/** What is left of a run that has no supervisor any more. */
export function leftoversOf(task: Task): Process[] {
  const supervision = latestRun(task)?.supervision;
  return supervision ? markedProcesses(markOf(task, supervision)) : [];
}

/** Completes a cancel that has been recorded. A live supervisor learns of it when the task is recovered. */
export async function afterCancel(context: Context, task: Task): Promise<Extras> {
  const run = latestRun(task);
  if (stateOf(task) !== "unknown") {
    const isJustClosed = run?.kind === "claim" && run.ended_at === task.result.completed_at;
    return isJustClosed ? { notice: CLAIM_NOT_STOPPED } : {};
  }
  if (!run?.supervision)
    return { notice: `Taskyard cannot stop ${run?.worker}. The task stays unknown until it is reconciled.` };
  const survivors = await stopAll(() => leftoversOf(task), context.config().limits.stop_grace_s * 1000);
  const left =
    survivors > 0 ? `${survivors} of its processes could not be stopped.` : "No process of the run is left.";
  return { notice: `${left} The task stays unknown until it is reconciled.` };
}

export const cancelTask: ActionHandler = {
  change: (task, { step }, now) => cancel(task, step, now),
  after: (task, { context }) => afterCancel(context, task),
};
