// Brings the shared store up to date with one job of this machine.

import { join } from "node:path";
import { noteLateOutcome, runAwaitingOutcome } from "../../core/gate/machines.ts";
import { isBeingReviewed } from "../../core/review/reviews.ts";
import type { Ending } from "../../core/run/runs.ts";
import type { Task } from "../../core/task/task.ts";
import { readJson } from "../../platform/durable.ts";
import { sizeOf } from "../../platform/paths.ts";
import { markedProcesses } from "../../platform/processes.ts";
import { stopAll } from "../../platform/stop.ts";
import { FILES } from "../../supervisor/folder.ts";
import type { Context } from "../context.ts";
import { taskFolder } from "../home/home.ts";
import { askToStop, isSupervised, markOf } from "../jobs/job-places.ts";
import { recover } from "../recover.ts";
import { holdTask } from "../tasks/hold.ts";
import { writeTask } from "../tasks/write.ts";
import type { UndeliveredJob } from "./machines.ts";
import { markDelivered, shipEvents, shipProgress } from "./outbox.ts";

/** Changes whenever the job has news, and costs no call to the store. */
export function newsOf({ home }: Context, { uuid, job }: UndeliveredJob): string {
  const folder = taskFolder(home, uuid, job);
  return [
    isSupervised(folder),
    sizeOf(join(folder, FILES.events)),
    sizeOf(join(folder, FILES.outcome)),
  ].join();
}

const isAwaited = (task: Task, token: string) =>
  [runAwaitingOutcome(task), task.taskyard.busy].some((job) => job?.supervision?.token === token);

export async function deliver(context: Context, undelivered: UndeliveredJob): Promise<void> {
  const { store, home } = context;
  const folder = taskFolder(home, undelivered.uuid, undelivered.job);
  // Read before the record: the lock is taken before a job is recorded.
  const isAlive = isSupervised(folder);
  const stored = await store.get(undelivered.uuid);
  const task = stored && (await recover(context, stored));
  if (!task) return isAlive ? askToStop(folder) : markDelivered(context, undelivered);

  const run = task.taskyard.runs.find(({ supervision }) => supervision?.token === undelivered.token);
  if (isAwaited(task, undelivered.token)) {
    if (run) await holdTask(context, task.id, (current) => shipProgress(context, current, run.n));
    // A review writes among the events of the run that it judges.
    else if (isBeingReviewed(task))
      await holdTask(context, task.id, (current) => shipEvents(context, current));
    return;
  }
  // A run that is about to be recorded is neither, even where a chore has had its number.
  const isOverruled = run
    ? run.closed_by !== undefined
    : (task.taskyard.last_chore?.n ?? 0) >= Number(/^chore-(\d+)/.exec(undelivered.job)?.[1]);
  if (isAlive) return isOverruled ? askToStop(folder) : undefined;
  if (run?.supervision && isOverruled) {
    const mark = markOf(task, run.supervision, run.n);
    await stopAll(() => markedProcesses(mark, folder), 0);
    const outcome = readJson<Ending>(join(folder, FILES.outcome))?.outcome ?? "unknown";
    await writeTask(context, task.id, async (current, now) => {
      await shipEvents(context, current, run.n);
      const reconciled = current.taskyard.runs[run.n - 1];
      return reconciled ? noteLateOutcome(current, reconciled, outcome, now) : current;
    });
  }
  if (!run) await (await import("../landing/settle.ts")).settleLostMerges(context, undelivered);
  markDelivered(context, undelivered);
}
