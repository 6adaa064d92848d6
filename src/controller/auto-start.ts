// Asks for the first run of a task that says it may start by itself.
import { mayRun } from "../core/gate.ts";
import { SYSTEM } from "../core/history.ts";
import { tags } from "../core/marks.ts";
import { askForRun } from "../core/runs.ts";
import { awaitsAutoStart, stateOf } from "../core/state.ts";
import { type Task, withAccount } from "../core/task.ts";
import { changedSinceAccepted } from "../core/verdict.ts";
import { changedAcceptedFiles } from "./accepted-files.ts";
import type { Context } from "./context.ts";
import { collect, dependenciesOf } from "./facts.ts";

/** Call it under the task's lock. A task that is not ready stays as it is, or says what holds it. */
export async function askIfReady(context: Context, task: Task, by: string, now: number): Promise<Task> {
  if (mayRun(task, await dependenciesOf(context, task))) return task;
  const changed = await changedAcceptedFiles(context, task);
  if (changed.length > 0)
    return withAccount(task, { held: `artifacts_changed: ${changedSinceAccepted(task, changed).message}` });
  return askForRun(task, { cause: "start", by }, { actor: by, note: "" }, now);
}

export async function askIfAuto(context: Context, task: Task): Promise<Task> {
  if (!awaitsAutoStart(task) || mayRun(task, await dependenciesOf(context, task))) return task;
  return context.store.update(task.id, (current, now) =>
    awaitsAutoStart(current) ? askIfReady(context, current, SYSTEM, now) : current,
  );
}

export async function askForDependents(context: Context, task: Task): Promise<void> {
  if (stateOf(task) !== "accepted") return;
  for (const dependent of await collect(context.store.marked(tags.after(task.id))))
    await askIfAuto(context, dependent);
}
