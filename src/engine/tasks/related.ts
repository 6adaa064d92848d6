// The other tasks that one task has to do with.
import { collect } from "../../core/collect.ts";
import type { Dependencies } from "../../core/gate/gate.ts";
import { homeWithFiles } from "../../core/gate/machines.ts";
import { uuidOf } from "../../core/ids.ts";
import { tags } from "../../core/index/marks.ts";
import { sharedTreeOf } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import type { Context } from "../context.ts";

export type TaskReader = (id: string) => Promise<Task | undefined>;

/** A task with attempts is stood for by its winner, once it has one. */
export async function asDependency(named: Task | undefined, read: TaskReader): Promise<Task | undefined> {
  const winner = named?.taskyard.group?.winner?.id;
  return winner ? read(winner).catch(() => undefined) : named;
}

/** `read` may know tasks that the store does not. */
export async function dependenciesOf(
  { store }: Context,
  task: Task,
  read: TaskReader = (id) => store.get(uuidOf(id)),
): Promise<Dependencies> {
  const dependencies: Dependencies = new Map();
  for (const id of task.taskyard.input?.depends_on ?? [])
    dependencies.set(id, await asDependency(await read(id).catch(() => undefined), read));
  return dependencies;
}

/** Direct and indirect, each once. It reads them all, so keep it off the usual paths. */
export async function allDependenciesOf(context: Context, task: Task): Promise<Task[]> {
  const found = new Map([[task.id, task]]);
  for (const next of found.values()) {
    for (const dependency of (await dependenciesOf(context, next)).values())
      if (dependency) found.set(dependency.id, dependency);
  }
  return [...found.values()].slice(1);
}

/** The other tasks with an open run in the same checkout. */
export async function tasksBeside({ store, homeId, runner }: Context, task: Task): Promise<Task[]> {
  const tree = sharedTreeOf(task);
  const others = tree
    ? (await collect(store.marked(tags.tree(tree)))).filter(({ id }) => id !== task.id)
    : [];
  // On another machine the same path is another checkout.
  return runner ? others.filter((other) => (homeWithFiles(other) ?? homeId) === homeId) : others;
}

/** The records of these rows. One that has been damaged since it was indexed hides no other. */
export async function readableTasks({ store }: Context, rows: Iterable<{ uuid: string }>): Promise<Task[]> {
  const tasks: Task[] = [];
  for (const { uuid } of rows) {
    const task = await store.get(uuid).catch(() => undefined);
    if (task) tasks.push(task);
  }
  return tasks;
}
