import { parseArguments } from "../../core/arguments.ts";
import { type Caller, mayUse } from "../../core/config/caller.ts";
import { isPassing, refusalFor } from "../../core/gate/gate.ts";
import { uuidOf } from "../../core/ids.ts";
import { UUID } from "../../core/names.ts";
import { termsAsKept } from "../../core/project/kept.ts";
import { invalid, must, refuse } from "../../core/refusal.ts";
import { askForFirstRun } from "../../core/run/runs.ts";
import { SYSTEM } from "../../core/task/actors.ts";
import { fieldsOf, submitSchema } from "../../core/task/requests.ts";
import { conflictWith, delegationProblem, type Submission } from "../../core/task/submission.ts";
import type { Task } from "../../core/task/task.ts";
import type { Context, Waiting } from "../../engine/context.ts";
import { findTask, refreshAll } from "../../engine/find.ts";
import { obstaclesFor } from "../../engine/gate/facts.ts";
import { amongIds } from "../../engine/groups/saving.ts";
import { askedOf, termsResolver } from "../../engine/project/terms.ts";
import { aboutTask } from "../../engine/replies/reply.ts";
import { viewFor } from "../../engine/replies/views.ts";
import { unknownAddresseeNotice } from "../../engine/roster.ts";
import { createTask } from "../../engine/tasks/change.ts";
import { thenWait } from "../../engine/wait.ts";
import { draftTask, refuseUnknownTwin } from "./draft.ts";

/** The new task, with its first run asked for where that is wanted and it is ready. */
async function newTaskFor(
  context: Context,
  caller: Caller,
  submission: Submission,
  start: boolean,
): Promise<Task> {
  const { backend, workflow_mode } = submission.input;
  const draft = await draftTask(context, caller, submission);
  // A twin or a rival may have lost its supervisor without anybody noticing.
  await refreshAll(context);
  await refuseUnknownTwin(context, draft);
  if (!start || !backend) return draft;
  const obstacles = await obstaclesFor(context, draft, { way: "ask" });
  // One that may not run yet is saved all the same, to be started later.
  if (!obstacles.every(isPassing)) return draft;
  refuse(refusalFor(obstacles));
  return askForFirstRun(draft, workflow_mode === "auto" ? SYSTEM : caller.name, await context.store.now());
}

export async function submit(context: Context, caller: Caller, given: unknown, waiting: Waiting = {}) {
  const { store } = context;
  const request = must(parseArguments(submitSchema, given, "agent_submit"));
  const { id, prompt, start, wait_s, tasks, plan, attempts, branch, max_parallel } = request;
  const fields = fieldsOf(request);
  if (!tasks && (branch || max_parallel))
    throw invalid("branch and max_parallel belong to a plan. Give tasks, or leave them out.");
  refuse(mayUse(caller, fields));
  refuse(delegationProblem(caller));
  if (tasks || plan || attempts)
    return (await import("./groups/submit.ts")).submitGroup(context, caller, request, given, waiting);
  const asked = askedOf(fields);
  // Another program's record has no pointer until it has been looked for.
  if (UUID.test(id)) await store.get(uuidOf(id));

  // A refusal counts only for a new task: a repeat is answered even if its directory is gone.
  const terms = termsResolver(context, caller)(asked);
  const made = terms.then(({ input, project }) =>
    newTaskFor(context, caller, { id, prompt, input, project }, start),
  );
  await Promise.allSettled([made]);
  const create = () => createTask(context, uuidOf(id), () => made, { start });
  const { task: stored, created } = await (id.includes(".") ? amongIds(context, id, create) : create());
  if (!created) {
    const repeat = { id, prompt, input: termsAsKept(stored, asked, caller) };
    await aboutTask(context, caller, stored.id, async () => refuse(conflictWith(stored, repeat)));
  }

  const { task, timed_out } = await thenWait(context, await findTask(context, id), wait_s, waiting);
  const notices = [
    created && (await terms).notice,
    fields.target_agent && (await unknownAddresseeNotice(context, fields.target_agent)),
  ];
  const notice = notices.filter(Boolean).join(" ") || undefined;
  return { task: await viewFor(context, caller, task), duplicate: !created, timed_out, notice };
}
