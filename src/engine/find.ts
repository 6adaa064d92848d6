import { uuidOf } from "../core/ids.ts";
import { Refusal } from "../core/refusal.ts";
import type { Task } from "../core/task/task.ts";
import { isDiskFull } from "../platform/full-disk.ts";
import { advance } from "./advance.ts";
import type { Context } from "./context.ts";
import { refreshGroup } from "./groups/refresh.ts";
import { finishAllSaving } from "./groups/saving.ts";
import { recover, recoverAll } from "./recover.ts";
import { hasUnstartedWork } from "./unstarted-work.ts";

/** The task as it truly is now. Finding a run ended may free a slot, so this may start others. */
export async function findTask(context: Context, id: string): Promise<Task> {
  const read = () => context.store.get(uuidOf(id));
  const found = await read();
  // It may be a member whose plan was committed by a process that then died.
  const wasSaving = (!found || found.taskyard.member !== undefined) && (await finishAllSaving(context));
  const stored = wasSaving ? await read() : found;
  if (!stored) throw new Refusal("not_found", `There is no task ${id}. List the tasks to find its id.`);
  // On a full disk it must still be possible to read a task, and to stop its run.
  const unlessFull =
    <T>(fallback: T) =>
    (error: unknown) =>
      isDiskFull(error) ? fallback : Promise.reject(error);
  const task = await recover(context, stored).catch(unlessFull(stored));
  const { group } = task.taskyard;
  const hasGroupMoved = group !== undefined && (await refreshGroup(context, task).catch(unlessFull(false)));
  if (task !== stored || wasSaving || hasGroupMoved || hasUnstartedWork(context)) await advance(context);
  else if (!group) return task;
  return (await context.store.get(task.id)) ?? task;
}

/** Call it before a listing, which reads the index and not the runs' locks. */
export async function refreshAll(context: Context): Promise<void> {
  const wasSaving = await finishAllSaving(context);
  if ((await recoverAll(context)) || wasSaving || hasUnstartedWork(context)) await advance(context);
}
