// The writes of a submit that makes or changes a group. They happen inside `amongIds`, where nothing may follow
// yet, so the submit ends with `finishSaving` and `followUp`.
import { type Caller, mayControl } from "../../core/config/caller.ts";
import { type Limits, takenMeanwhile, withRaises } from "../../core/plan/record.ts";
import { idOf } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import type { Context } from "../context.ts";
import { writeNewTask, writeTask } from "../tasks/write.ts";
import { withMembers } from "./saving.ts";

function committed(context: Context, group: Task, members: Task[]): Promise<Task> {
  context.machines.environments.keep(group);
  return withMembers(context, group, members);
}

export async function commitNewGroup(context: Context, group: Task, members: Task[]): Promise<Task> {
  const { task, created } = await writeNewTask(context, group.id, () => committed(context, group, members));
  if (!created) throw takenMeanwhile(idOf(group));
  return task;
}

/** `change` refuses by throwing. */
export const commitMembers = (
  context: Context,
  uuid: string,
  members: Task[],
  change: (group: Task, now: number) => Task,
): Promise<Task> => writeTask(context, uuid, (group, now) => committed(context, change(group, now), members));

/** `raises` is by UUID. Says whether there was any. */
export async function raiseAll(
  context: Context,
  caller: Caller,
  raises: Map<string, Limits>,
): Promise<boolean> {
  const real = [...raises].filter(([, limits]) => Object.keys(limits).length > 0);
  for (const [uuid, limits] of real) {
    await writeTask(
      context,
      uuid,
      (task, now) => mayControl(caller, task) ?? withRaises(task, limits, caller.name, now),
    );
  }
  return real.length > 0;
}
