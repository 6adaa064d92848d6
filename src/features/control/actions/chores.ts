import { refusalFor } from "../../../core/gate/gate.ts";
import { isAcceptedDespiteEvidence, isMergeAskedOrDone, isMerged } from "../../../core/landing/state.ts";
import { invalid, refuse } from "../../../core/refusal.ts";
import { askForChore, askForVerify } from "../../../core/run/chores.ts";
import { noted } from "../../../core/task/history.ts";
import { idOf, latestRun } from "../../../core/task/state.ts";
import type { Task } from "../../../core/task/task.ts";
import type { Context } from "../../../engine/context.ts";
import { obstaclesFor } from "../../../engine/gate/facts.ts";
import { membersOf } from "../../../engine/groups/survey.ts";
import type { ActionHandler } from "./action.ts";

export const verifyTask: ActionHandler = {
  repeats(task, { request }) {
    const run = latestRun(task);
    if (task.taskyard.busy?.action !== "verify") return undefined;
    // The first call may have added the run that its repeat cannot know of.
    return run?.kind === "verify" && request.expected_run === run.n - 1 ? "duplicate" : "done";
  },

  async change(task, { context, step }, now) {
    if (task.status !== "completed") refuse(refusalFor(await obstaclesFor(context, task, { way: "verify" })));
    return askForVerify(task, step, now);
  },
};

/** Only work that somebody has accepted as it is, red, may land so. */
async function requireOverridden(context: Context, task: Task): Promise<void> {
  const landing = task.taskyard.group ? (await membersOf(context, task)).tasks.filter(isMerged) : [task];
  if (landing.some(isAcceptedDespiteEvidence)) return;
  throw invalid(
    `A merge takes override only for work that was accepted over failed evidence, and ${idOf(task)} has none. Leave it out.`,
  );
}

export const mergeTask: ActionHandler = {
  repeats: (task) => (isMergeAskedOrDone(task) ? "done" : undefined),

  async change(task, { context, caller, request, step }, now) {
    const override = request.override || undefined;
    if (override) await requireOverridden(context, task);
    const chore = {
      action: "merge",
      by: caller.name,
      message: request.message?.trim() || undefined,
      override,
    } as const;
    return askForChore(step.note ? noted(task, { ...step, action: "merge", override }, now) : task, chore);
  },
};
