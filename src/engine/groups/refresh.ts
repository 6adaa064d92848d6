import type { Row } from "../../core/index/rows.ts";
import { isPlan } from "../../core/plan/group.ts";
import { reopened } from "../../core/plan/settle.ts";
import { stateOf, verdictOf } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import type { Context } from "../context.ts";
import { recoverAll, tellGroups } from "../recover.ts";
import { writeTask } from "../tasks/write.ts";
import { branchOf } from "./branch.ts";
import { hasActiveMember } from "./follow.ts";
import { finishAllSaving, finishSaving } from "./saving.ts";

/** Work from outside the plan may land on its branch too, and the verdict was not about that. */
async function endOutdatedVerdict(context: Context, plan: Task): Promise<Task> {
  if (!isPlan(plan) || stateOf(plan) !== "accepted" || plan.taskyard.worktree?.merged) return plan;
  const { tip } = (await branchOf(context, plan).catch(() => undefined)) ?? {};
  if (!tip || tip === verdictOf(plan)?.commit) return plan;
  return writeTask(context, plan.id, (current, now) =>
    current.history.length === plan.history.length && !current.taskyard.busy
      ? reopened(current, "Its branch has moved since it was accepted", now)
      : current,
  );
}

/** Brings a group up to date with its members and its branch. Says whether there may be work to start. */
export async function refreshGroup(context: Context, group: Task): Promise<boolean> {
  if (group.taskyard.busy) return false;
  const saved = await finishSaving(context, group);
  const hasRecovered = await recoverAll(context);
  const current = (await context.store.get(group.id)) ?? saved;
  const hasAligned = await tellGroups(context, await endOutdatedVerdict(context, current));
  return saved !== group || hasRecovered || hasAligned;
}

/** `rows` are those of the open tasks. */
export async function catchUpGroups(context: Context, rows: Row[]): Promise<void> {
  await finishAllSaving(context);
  for (const { uuid } of rows.filter(({ target }) => /^(plan|attempts):/.test(target))) {
    try {
      const group = await context.store.get(uuid);
      if (group && !(await hasActiveMember(context, group))) await tellGroups(context, group);
    } catch (err) {
      await context.log("error", "A plan could not be caught up", { task: uuid, err });
    }
  }
}
