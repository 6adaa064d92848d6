import { mayRun, scopeConflict } from "../../core/gate.ts";
import { SYSTEM } from "../../core/history.ts";
import { refuse } from "../../core/refusal.ts";
import { askForRun } from "../../core/runs.ts";
import { type Task, withAccount } from "../../core/task.ts";
import { changedSinceAccepted } from "../../core/verdict.ts";
import { changedAcceptedFiles } from "../accepted-files.ts";
import type { Context } from "../context.ts";
import { dependenciesOf, rivalOf } from "../facts.ts";
import { lendEnvironment } from "../kept-environment.ts";
import type { ActionHandler } from "./action.ts";

/** What refuses a run that somebody asks for. An `auto` task waits for a rival instead. */
export async function requireGate(context: Context, task: Task): Promise<void> {
  refuse(mayRun(task, await dependenciesOf(context, task)));
  const rival = task.workflow_mode !== "auto" && (await rivalOf(context, task));
  if (rival) throw scopeConflict(task, rival);
}

export const start: ActionHandler<string[]> = {
  look: (task, { context }) => changedAcceptedFiles(context, task),

  async change(task, { context, caller, request, step }, now, changed) {
    const { pending, runs } = task.taskyard;
    // Asked for by hand, an automatic start no longer yields to `max_unreviewed`.
    if (pending)
      return pending.by === SYSTEM && runs.length === 0
        ? withAccount(task, { pending: { ...pending, by: caller.name } })
        : task;
    await requireGate(context, task);
    if (changed.length > 0 && !request.override) throw changedSinceAccepted(task, changed);
    const entry = { ...step, action: "start", override: changed.length > 0 || undefined };
    return lendEnvironment(context, askForRun(task, { cause: "start", by: caller.name }, entry, now));
  },
};
