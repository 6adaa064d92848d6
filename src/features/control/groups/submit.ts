// `agent_submit` with `tasks`, `plan` or `attempts`.

import { givenIn, parseArguments } from "../../../core/arguments.ts";
import { type Caller, mayControl } from "../../../core/config/caller.ts";
import { uuidOf } from "../../../core/ids.ts";
import type { Arguments } from "../../../core/plan/expand.ts";
import { countedIn } from "../../../core/plan/record.ts";
import { invalid, must, Refusal, refuse } from "../../../core/refusal.ts";
import { type SubmitRequest, submitSchema } from "../../../core/task/requests.ts";
import { idOf, termsOf } from "../../../core/task/state.ts";
import type { Context, Waiting } from "../../../engine/context.ts";
import { findTask, refreshAll } from "../../../engine/find.ts";
import { commitNewGroup, raiseAll } from "../../../engine/groups/commit.ts";
import { amongIds, finishSaving } from "../../../engine/groups/saving.ts";
import { viewFor } from "../../../engine/replies/views.ts";
import { followUp } from "../../../engine/tasks/change.ts";
import { Batch } from "./batch.ts";
import { type Part, partsOfJoiner, partsOfPlan, withAttempts } from "./outline.ts";
import { preparePlan, type Saved, savePlan } from "./save-plan.ts";
import { thenWaitOn } from "./wait.ts";

async function saveAttempts(context: Context, caller: Caller, id: string, parts: Part[]): Promise<Saved> {
  const batch = await new Batch(context, caller, 0).add(parts);
  const [first, ...attempts] = batch.drafts.values();
  const notices = [...batch.notices];
  if (!first) {
    const isChanged = await raiseAll(context, caller, batch.raises);
    return { group: await findTask(context, id), added: [], isChanged, notices };
  }
  if (first.id !== uuidOf(id))
    throw new Refusal("conflict", `Task ${id} has lost ${idOf(first)}. Choose a new id.`);
  return { group: await commitNewGroup(context, first, attempts), added: attempts, isChanged: true, notices };
}

/** Returns the id of the task that the reply is about, too. */
async function save(context: Context, caller: Caller, request: SubmitRequest, given: Arguments) {
  const { id, tasks, plan: joined } = request;
  if (tasks) {
    const saving = async () => savePlan(context, caller, id, await partsOfPlan(context, request), request);
    return { id, ...(await amongIds(context, id, saving)) };
  }
  if (!joined) {
    if (uuidOf(id) === id.toLowerCase())
      throw invalid("The id of a task with attempts must be a name, and not a UUID.");
    const parts = withAttempts(request);
    return { id, ...(await amongIds(context, id, () => saveAttempts(context, caller, id, parts))) };
  }
  const plan = await findTask(context, joined);
  refuse(mayControl(caller, plan));
  const parts = await partsOfJoiner(context, plan, given);
  const saved = await amongIds(context, idOf(plan), () => savePlan(context, caller, idOf(plan), parts));
  return { id: parts[0]?.request.id ?? id, ...saved };
}

export async function submitGroup(
  context: Context,
  caller: Caller,
  request: SubmitRequest,
  given: unknown,
  waiting: Waiting,
) {
  // A twin may have lost its supervisor without anybody noticing.
  await refreshAll(context);
  const { id, group, added, isChanged, notices } = await save(
    context,
    caller,
    request,
    givenIn(submitSchema, given),
  );
  await followUp(context, await finishSaving(context, group));
  const { task, ...waited } = await thenWaitOn(
    context,
    caller,
    await findTask(context, id),
    request,
    waiting,
  );
  return {
    task: await viewFor(context, caller, task),
    duplicate: !isChanged,
    added: request.tasks && countedIn(added),
    ...waited,
    notice: notices.join(" ") || undefined,
  };
}

/**
 * Saves nothing. A fault in the plan itself is thrown. `refusal` is why it could not be saved here and now, as for
 * want of a backend; without one, `commands` has each task's, with those that the project's files add.
 */
export async function previewPlan(context: Context, caller: Caller, given: unknown) {
  const request = must(parseArguments(submitSchema, given, "agent_submit"));
  const parts = await partsOfPlan(context, request);
  const commands = new Map<string, { setup?: string[]; checks?: string[] }>();
  try {
    const { batch } = await preparePlan(context, caller, request.id, parts, request);
    for (const { id } of parts.map((part) => part.request)) {
      const task = batch.drafts.get(uuidOf(id)) ?? (await findTask(context, id));
      const { setup = [], checks = [] } = termsOf(task) ?? {};
      commands.set(id, { ...(setup.length > 0 && { setup }), ...(checks.length > 0 && { checks }) });
    }
    return { commands };
  } catch (error) {
    if (error instanceof Refusal) return { commands, refusal: error };
    throw error;
  }
}
