// `update_task`: the claim of a task, and the report that ends it.

import * as z from "zod";
import { LIST_ITEM_BYTES_MAX, WAIT_S_DEFAULT } from "../../core/limits.ts";
import { statusAmong } from "../../core/queue/access.ts";
import {
  beginWork,
  endWork,
  namedRunProblem,
  type Report,
  reporterProblem,
  unsettledRun,
  updateProblem,
} from "../../core/queue/report.ts";
import { UPDATE_STATUSES } from "../../core/queue/requests.ts";
import { must, refuse } from "../../core/refusal.ts";
import type { Step } from "../../core/task/history.ts";
import { list, text, word } from "../../core/task/input.ts";
import type { Task } from "../../core/task/task.ts";
import type { TaskView } from "../../core/task/view.ts";
import { validate } from "../../core/validate.ts";
import type { Context } from "../../engine/context.ts";
import { beginClaim } from "../../engine/jobs/claim.ts";
import { preparedClaim } from "../../engine/jobs/prepared-claim.ts";
import { writeRunFile } from "../../engine/jobs/run-files.ts";
import { viewFor } from "../../engine/replies/views.ts";
import { withNextStep } from "../../engine/settle.ts";
import { changeTask } from "../../engine/tasks/change.ts";
import type { ResultFile } from "../../supervisor/folder.ts";
import { type By, findRecord, ifOpen, stepOf, uuidFor } from "./target.ts";

export interface UpdateRequest {
  task_id: string;
  status: string;
  note?: string;
  output?: string;
  artifacts?: string[];
  unfinished?: string[];
  on_behalf_of?: string;
  expected_run?: number;
}

const listsSchema = z.object({
  artifacts: list(word).default([]),
  unfinished: list(text(LIST_ITEM_BYTES_MAX)).default([]),
});

async function report(
  context: Context,
  task: Task,
  { outcome, output, artifacts, unfinished }: Omit<Report, "unfinished"> & z.infer<typeof listsSchema>,
  step: Step,
  now: number,
): Promise<Task> {
  const run = unsettledRun(task);
  const ended = endWork(task, { outcome, output, unfinished: unfinished.length || undefined }, step, now);
  if (run?.kind !== "claim") return ended;
  const result: ResultFile = { status: outcome, text: output ?? step.note, artifacts, unfinished };
  await writeRunFile(context, task, run.n, "result", result);
  return withNextStep(context, ended, now);
}

/** The reply shows a controller task too, since its agent needs to know the run and the directory. */
export async function updateTask(
  context: Context,
  by: By,
  request: UpdateRequest,
): Promise<{ task_id: string; task?: TaskView }> {
  const { task_id, note, output, on_behalf_of } = request;
  const uuid = await uuidFor(context, task_id);
  const status = must(statusAmong(UPDATE_STATUSES, request.status));
  const lists = must(validate(listsSchema, request, "update_task"));
  const step = { ...stepOf(by, note), on_behalf_of: on_behalf_of || undefined };
  const change = ifOpen((task, now) => {
    refuse(
      reporterProblem(task, by.caller, on_behalf_of) ??
        namedRunProblem(task, by.caller, status, request.expected_run) ??
        updateProblem(task, status),
    );
    return status === "in-progress"
      ? beginWork(task, step, now)
      : report(context, task, { outcome: status, output, ...lists }, step, now);
  });
  await findRecord(context, uuid);
  const current =
    status === "in-progress"
      ? await beginClaim(context, uuid, change)
      : (await changeTask(context, uuid, change)).task;
  if (!current.taskyard.input) return { task_id };
  const task = status === "in-progress" ? await preparedClaim(context, current, WAIT_S_DEFAULT) : current;
  return { task_id, task: await viewFor(context, by.caller, task) };
}
