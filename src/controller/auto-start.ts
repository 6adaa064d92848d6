// Asks for the first run of a task that says it may start by itself.
import { askForFirstRun } from "../core/first-run.ts";
import { mayRun } from "../core/gate.ts";
import { SYSTEM } from "../core/history.ts";
import { tags } from "../core/marks.ts";
import { awaitsAutoStart, stateOf } from "../core/state.ts";
import type { Task } from "../core/task.ts";
import { changedAcceptedFiles } from "./accepted-files.ts";
import type { Context } from "./context.ts";
import { collect, dependenciesOf } from "./facts.ts";

export async function askIfAuto(context: Context, task: Task): Promise<Task> {
  if (!awaitsAutoStart(task) || mayRun(task, await dependenciesOf(context, task))) return task;
  const changed = await changedAcceptedFiles(context, task);
  return context.store.update(task.id, (current, now) =>
    awaitsAutoStart(current) ? askForFirstRun(current, changed, SYSTEM, now) : current,
  );
}

export async function askForDependents(context: Context, task: Task): Promise<void> {
  if (stateOf(task) !== "accepted") return;
  for (const dependent of await collect(context.store.marked(tags.after(task.id))))
    await askIfAuto(context, dependent);
}
