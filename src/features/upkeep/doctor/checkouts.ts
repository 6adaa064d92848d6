import { type Finding, warning } from "../../../core/finding.ts";
import { homeWithFiles } from "../../../core/gate/machines.ts";
import { isDone } from "../../../core/landing/state.ts";
import { messageOf } from "../../../core/refusal.ts";
import { idOf, stateOf } from "../../../core/task/state.ts";
import type { Task } from "../../../core/task/task.ts";
import type { Context } from "../../../engine/context.ts";
import { placedHere, workplaceOf } from "../../../engine/jobs/workplace.ts";
import { readableTasks } from "../../../engine/tasks/related.ts";
import { type Trouble, troubleOf } from "../../../workspace/checkout/health.ts";
import { missingRepository } from "../../../workspace/checkout/link.ts";
import { inRepository, inWorktree } from "../../../workspace/workplace.ts";

const SHOWN_MAX = 20;
/** Each costs a few git commands. */
const EXAMINED_MAX = 200;

function needsItsRepository({ machines }: Context, task: Task): boolean {
  const isOver = stateOf(task) === "discarded" || isDone(task);
  // Until a runner has taken it, it is on no machine.
  return task.taskyard.repository !== undefined && !isOver && machines.isHere(homeWithFiles(task) ?? "");
}

async function examine(context: Context, task: Task): Promise<Trouble | undefined> {
  const place = await workplaceOf(context, placedHere(context, task));
  if (!place || !inRepository(place)) return undefined;
  if (inWorktree(place)) return troubleOf(place);
  const cause = missingRepository(place);
  return cause ? { cause } : undefined;
}

/** Unfinished tasks whose repository has changed under them. */
export async function checkCheckouts(context: Context): Promise<Finding[]> {
  const { rows } = await context.store.list({ order: "attention", limit: EXAMINED_MAX });
  const findings: Finding[] = [];
  for (const task of await readableTasks(context, rows)) {
    if (!needsItsRepository(context, task)) continue;
    const trouble = await examine(context, task).catch((error): Trouble => ({ cause: messageOf(error) }));
    if (!trouble) continue;
    const remedy = trouble.remedy ?? `See the task with: taskyard show ${idOf(task)}`;
    if (
      findings.push({ name: "checkout", ...warning(`${idOf(task)}: ${trouble.cause}`, remedy) }) === SHOWN_MAX
    )
      break;
  }
  return findings;
}
