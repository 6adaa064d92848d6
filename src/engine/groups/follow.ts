// What follows from the change of a group or a member, for the others. All of it is safe to repeat. It asks for
// runs and starts none, so it may be called under the admission lock.
import { groupUuidsOf, hasAttempts, isStopped, isWorking } from "../../core/plan/group.ts";
import { groupTags } from "../../core/plan/marks.ts";
import { isToResume, obeying } from "../../core/plan/obey.ts";
import { settledGroup } from "../../core/plan/settle.ts";
import { askForChore } from "../../core/run/chores.ts";
import { askForRun } from "../../core/run/runs.ts";
import { SYSTEM } from "../../core/task/actors.ts";
import { stateOf } from "../../core/task/state.ts";
import { type Task, withAccount } from "../../core/task/task.ts";
import { askForDependents } from "../auto-start.ts";
import type { Context } from "../context.ts";
import { Gate } from "../gate/facts.ts";
import { defaultPrompt } from "../jobs/briefing.ts";
import { withNextStep } from "../settle.ts";
import { writeTask } from "../tasks/write.ts";
import { addResolver } from "./merge.ts";
import { isHeld, membersOf, survey } from "./survey.ts";

/** Takes up what the plan's cancel stopped. Where that had ended by itself first, what would have followed does. */
async function resumed(context: Context, task: Task, now: number): Promise<Task> {
  const { cancel, last_chore, reviews } = task.taskyard;
  const stopped = cancel?.with_plan;
  if (stateOf(task) === "cancelled") {
    const pending = { cause: "resume", by: SYSTEM, prompt: await defaultPrompt(context, task) } as const;
    return askForRun(
      task,
      pending,
      { actor: SYSTEM, action: "resume", note: "Its plan was started again" },
      now,
    );
  }
  const freed = withAccount(task, { cancel: undefined });
  if (!last_chore || last_chore.action !== stopped || last_chore.ok) return withNextStep(context, freed, now);
  const review = reviews?.find(({ n }) => n === last_chore.n);
  const reviewer = review && { backend: review.backend, is_stand_in: review.is_stand_in };
  if (last_chore.action === "review" && !reviewer) return withNextStep(context, freed, now);
  return askForChore(freed, { action: last_chore.action, by: SYSTEM, automatic: true, reviewer });
}

/** Undefined where the member is in line already. */
async function bringInLine(context: Context, member: Task, group: Task): Promise<Task | undefined> {
  if (!isToResume(member, group) && obeying(member, group, 0) === member) return undefined;
  return writeTask(context, member.id, async (task, now) => {
    const current = (await context.store.get(group.id)) ?? group;
    if (!isToResume(task, current)) return obeying(task, current, now);
    // Its own was dropped as it stopped. The plan keeps that of whoever started it again.
    const { environments } = context.machines;
    environments.keep(task, environments.of(current));
    return resumed(context, task, now);
  });
}

/** It reads one member at most, which is what keeps a task's cost the same in a plan of any size. */
export async function hasActiveMember(context: Context, plan: Task): Promise<boolean> {
  if (hasAttempts(plan) || plan.status !== "in-progress" || isStopped(plan)) return false;
  for await (const member of context.store.marked(groupTags.active(plan.id)))
    return isWorking(member) || !(await isHeld(new Gate(context), member));
  return false;
}

/** Brings a group's status up to date with its members. */
async function settle(context: Context, group: Task, members?: Task[]): Promise<Task> {
  async function settled(current: Task, now: number, known?: Task[]): Promise<Task> {
    const { tasks, damaged } = known ? { tasks: known, damaged: 0 } : await membersOf(context, current);
    return damaged > 0 ? current : settledGroup(current, await survey(context, tasks), now);
  }
  // Asking takes no lock, and is done again under it.
  if ((await settled(group, 0, members)) === group) return group;
  return writeTask(context, group.id, settled);
}

/** Reads all members. Returns those that it changed, which may have a supervisor to tell. */
async function alignGroup(context: Context, group: Task): Promise<Task[]> {
  const { tasks, damaged } = await membersOf(context, group);
  const changed: Task[] = [];
  for (const member of tasks) {
    if (member.taskyard.group) changed.push(...(await alignGroup(context, member)));
    const moved = await bringInLine(context, member, group);
    if (moved) changed.push(moved);
  }
  const settled = await settle(context, group, changed.length + damaged === 0 ? tasks : undefined);
  // They name the task, and build on its winner.
  if (hasAttempts(settled)) await askForDependents(context, settled);
  return changed;
}

/** Returns the members that it changed. */
export async function followGroups(context: Context, task: Task): Promise<Task[]> {
  const changed = task.taskyard.group ? await alignGroup(context, await addResolver(context, task)) : [];
  for (const uuid of groupUuidsOf(task)) {
    const group = await context.store.get(uuid);
    if (!group) continue;
    const moved = await bringInLine(context, task, group);
    if (moved) changed.push(moved);
    if (!(await hasActiveMember(context, group))) changed.push(...(await alignGroup(context, group)));
  }
  return changed;
}
