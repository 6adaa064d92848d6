// Applies the outcome of a merge to the records of its tasks, and of the dependencies that landed with them.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { collect } from "../../core/collect.ts";
import { tags } from "../../core/index/marks.ts";
import { type BatchEnding, NOTHING_LANDED } from "../../core/landing/ending.ts";
import { askToLand, endMerge, findMerge, noteLanded } from "../../core/landing/merges.ts";
import { isBeingMerged, mayLandLater, sameBranchAs } from "../../core/landing/state.ts";
import { messageOf } from "../../core/refusal.ts";
import { idOf } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import { readJson } from "../../platform/durable.ts";
import { markedProcesses } from "../../platform/processes.ts";
import { stopAll } from "../../platform/stop.ts";
import { FILES } from "../../supervisor/folder.ts";
import { askForDependents } from "../auto-start.ts";
import type { Context } from "../context.ts";
import { obstaclesFor } from "../gate/facts.ts";
import { taskFolder } from "../home/home.ts";
import type { UndeliveredJob } from "../machines/machines.ts";
import { writeTask } from "../tasks/write.ts";
import { candidateOf } from "./candidates.ts";
import { lineageOf } from "./work.ts";

/** The first release wrote only whether the task's one commit had landed. */
type Written = BatchEnding | { ok: true } | BatchEnding["failures"][string];

async function outcomeIn(context: Context, task: Task, folder: string): Promise<BatchEnding> {
  const written = readJson<Written>(join(folder, FILES.outcome));
  if (written && "landed" in written) return written;
  if (written && !written.ok) return { ...NOTHING_LANDED, failures: { [task.id]: written } };
  const { tidyUp, recognise } = await import("../../workspace/landing/merge.ts");
  try {
    const candidate = await candidateOf(context, task);
    const landed = await (written
      ? recognise(candidate)
      : tidyUp([candidate.work, ...candidate.dependencies]));
    return { ...NOTHING_LANDED, landed };
  } catch (error) {
    const notice = `What it left could not be put in order, which the next merge does: ${messageOf(error)}`;
    return { ...NOTHING_LANDED, notices: [notice] };
  }
}

/** Before the task's own record, so that a kill in between loses nothing. */
export async function markDependencies(
  context: Context,
  task: Task,
  landed: BatchEnding["landed"],
): Promise<void> {
  const { dependencies } = await lineageOf(context, task);
  for (const { task: dependency, work } of dependencies) {
    if (!landed[work.commit] || !sameBranchAs(task)(dependency) || isBeingMerged(dependency)) continue;
    const note = `Landed with ${idOf(task)}`;
    const marked = await writeTask(context, dependency.id, (current, now) =>
      noteLanded(current, landed, note, now),
    );
    await askForDependents(context, marked);
  }
}

/** Call it under the task's lock, once no process of the merge is left. */
export async function settleMerge(context: Context, task: Task, folder: string, now: number): Promise<Task> {
  const outcome = await outcomeIn(context, task, folder);
  await markDependencies(context, task, outcome.landed);
  return endMerge(task, outcome, { wasStopped: existsSync(join(folder, FILES.stop)) }, now);
}

/** For the tasks of a job of this machine that has ended, and was given up while the machine was out of contact. */
export async function settleLostMerges(context: Context, { uuid, job }: UndeliveredJob): Promise<void> {
  const folder = taskFolder(context.home, uuid, job);
  for (const task of await collect(context.store.marked(tags.lostMerge))) {
    const { leader, folder: name, mark } = task.taskyard.lost_merge ?? {};
    if (leader !== uuid || name !== job) continue;
    if (mark) await stopAll(() => markedProcesses(mark, folder), 0);
    const { landed } = await outcomeIn(context, task, folder);
    await markDependencies(context, task, landed);
    await askForDependents(
      context,
      await writeTask(context, task.id, (current, now) => findMerge(current, landed, now)),
    );
    await retryLandings(context, sameBranchAs(task));
  }
}

/** Asks again for the landings that were held up. */
export async function retryLandings(context: Context, isWanted: (task: Task) => boolean): Promise<void> {
  for (const task of await collect(context.store.marked(tags.heldLanding))) {
    if (!isWanted(task) || (await obstaclesFor(context, task, { way: "landAgain" })).length > 0) continue;
    await writeTask(context, task.id, (current) => (mayLandLater(current) ? askToLand(current) : current));
  }
}
