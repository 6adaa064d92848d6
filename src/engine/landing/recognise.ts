// Work that somebody merged, squashed or rebased in by hand is marked as merged when it is found there.

import type { BatchEnding } from "../../core/landing/ending.ts";
import { noteLanded } from "../../core/landing/merges.ts";
import { commitOf, isMerged } from "../../core/landing/state.ts";
import { stateOf } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import { recognise } from "../../workspace/landing/merge.ts";
import { pointBranchesAtLanded } from "../../workspace/landing/task-branches.ts";
import { fetchBase, fetchMissing } from "../../workspace/remote.ts";
import { inWorktree } from "../../workspace/workplace.ts";
import { askForDependents } from "../auto-start.ts";
import type { Context } from "../context.ts";
import { placedHere, placeOf } from "../jobs/workplace.ts";
import { writeTask } from "../tasks/write.ts";
import { candidateOf } from "./candidates.ts";
import { markDependencies } from "./settle.ts";

export const withLanding = (task: Task, landed: BatchEnding["landed"], now: number): Task =>
  noteLanded(task, landed, `Found on ${task.taskyard.worktree?.base}`, now);

/** Another runner may have landed it, along with a dependent. */
async function fetchLanded(context: Context, task: Task): Promise<void> {
  const [place, commit] = [placeOf(context, placedHere(context, task)), commitOf(task)];
  if (commit && place && inWorktree(place)) await fetchMissing(place, [commit]);
}

/** Call it on the machine with the task's files. Unless it is a `dryRun`, the records and branches follow. */
export async function lookForLanding(
  context: Context,
  task: Task,
  dryRun: boolean,
): Promise<BatchEnding["landed"]> {
  // Without the remote, what was last fetched must do.
  if (isMerged(task)) await fetchLanded(context, task).catch(() => {});
  if (stateOf(task) !== "accepted" || !task.taskyard.worktree || isMerged(task) || task.taskyard.busy)
    return {};
  const candidate = await candidateOf(context, task);
  const { place } = candidate.work;
  if (place.worktree.remote) await fetchBase(place).catch(() => {});
  const landed = await recognise(candidate);
  if (dryRun || !landed[candidate.work.commit]) return landed;
  await markDependencies(context, task, landed);
  const marked = await writeTask(context, task.id, (current, now) =>
    current.taskyard.busy ? current : withLanding(current, landed, now),
  );
  const works = [...candidate.dependencies, candidate.work].filter(
    (work) => work.place.worktree.base === place.worktree.base,
  );
  await pointBranchesAtLanded(place.repository, works, new Map(Object.entries(landed)));
  await askForDependents(context, marked);
  return landed;
}
