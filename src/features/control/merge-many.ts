// `taskyard merge` for several tasks: each lands the run that was accepted, and they are checked together.

import type { Caller } from "../../core/config/caller.ts";
import {
  awaitsMerge,
  failedMerge,
  isBeingMerged,
  isMergeAskedOrDone,
  isMerged,
  withAdvice,
} from "../../core/landing/state.ts";
import { type Code, must, Refusal } from "../../core/refusal.ts";
import { askForChore } from "../../core/run/chores.ts";
import { permissionFor, wrongState } from "../../core/task/actions.ts";
import { noted } from "../../core/task/history.ts";
import { repositoryOf } from "../../core/task/repository.ts";
import { note as noteSchema } from "../../core/task/requests.ts";
import { idOf } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import { validate } from "../../core/validate.ts";
import type { Context, Waiting } from "../../engine/context.ts";
import { findTask, refreshAll } from "../../engine/find.ts";
import { viewsOf } from "../../engine/replies/views.ts";
import { changeTasks } from "../../engine/tasks/change.ts";
import { readableTasks } from "../../engine/tasks/related.ts";
import { waitFor } from "../../engine/wait.ts";
import { merger } from "./groups/actions.ts";

export interface MergeManyRequest {
  /** Absent for all accepted work that has not landed. */
  ids?: string[];
  /** With no ids: only that of this repository. */
  repository?: string;
  note?: string;
  wait_s: number;
}

export interface NotMerged {
  id: string;
  code: Code;
  error: string;
}

async function unlanded(context: Context, repository: string | undefined): Promise<Task[]> {
  await refreshAll(context);
  const { rows } = await context.store.list({ states: ["accepted"], order: "newest", limit: Infinity });
  return (await readableTasks(context, rows.reverse())).filter(
    (task) =>
      awaitsMerge(task) &&
      !task.taskyard.member?.resolves &&
      (!repository || repositoryOf(task) === repository),
  );
}

export async function mergeMany(
  context: Context,
  caller: Caller,
  request: MergeManyRequest,
  waiting: Waiting = {},
) {
  const note = must(validate(noteSchema.optional(), request.note, "The note"));
  // An id that names no task is a slip, and nothing is merged on it.
  const named = new Map<string, Task>();
  for (const id of request.ids ?? []) await findTask(context, id).then((task) => named.set(task.id, task));
  const not_merged: NotMerged[] = [];
  const chosen: Task[] = [];
  for (const task of request.ids ? named.values() : await unlanded(context, request.repository)) {
    try {
      chosen.push((await merger(context, task)) ?? task);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      not_merged.push({ id: idOf(task), code: error.code, error: error.message });
    }
  }
  const answers = await changeTasks(
    context,
    chosen.map(({ id }) => id),
    (task, now) => {
      const isRepeat = isMergeAskedOrDone(task);
      const refusal =
        permissionFor("merge", task, caller) ?? (isRepeat ? undefined : wrongState("merge", task));
      if (refusal || isRepeat) return refusal ?? task;
      const withNote = note ? noted(task, { actor: caller.name, action: "merge", note }, now) : task;
      return askForChore(withNote, { action: "merge", by: caller.name });
    },
  );

  const deadline = performance.now() + request.wait_s * 1000;
  const tasks: Task[] = [];
  for (const [index, asked] of chosen.entries()) {
    const answer = answers[index];
    const seconds = answer instanceof Refusal ? 0 : Math.max(deadline - performance.now(), 0) / 1000;
    const [task = asked] = (
      await waitFor(context, [asked.id], seconds, waiting, (one) => !isBeingMerged(one))
    ).tasks;
    tasks.push(task);
    const ended =
      failedMerge(task) ?? (isMerged(task) || isBeingMerged(task) ? undefined : task.taskyard.last_chore);
    if (answer instanceof Refusal)
      not_merged.push({ id: idOf(task), code: answer.code, error: answer.message });
    else if (ended && !ended.ok)
      not_merged.push({ id: idOf(task), code: ended.code ?? "blocked", error: withAdvice(ended) });
  }
  return {
    tasks: await viewsOf(context, caller, tasks),
    not_merged,
    timed_out: request.wait_s > 0 && tasks.some(isBeingMerged),
  };
}
