import { parseMovable, tags } from "../core/index/marks.ts";
import {
  leftWhereItIs,
  movedTo,
  mustChangeBackend,
  otherBackends,
  whyItLeaves,
} from "../core/run/fallback.ts";
import { outputOf } from "../core/run/runs.ts";
import { backendOf, latestRun } from "../core/task/state.ts";
import type { Task } from "../core/task/task.ts";
import type { Context } from "./context.ts";
import { pausesInForce } from "./gate/pauses.ts";
import { readResult } from "./jobs/run-files.ts";
import { writeTask } from "./tasks/write.ts";

/** The end of each pause in force, by backend. */
type Pauses = Map<string, string>;

/** The first that is not paused. A task that cannot stay where it is also takes one that is. */
async function successorOf(context: Context, task: Task, pauses: Pauses): Promise<string | undefined> {
  const others = otherBackends(task);
  const paused = others.filter((name) => pauses.has(name));
  const free = others.filter((name) => !paused.includes(name));
  for (const name of mustChangeBackend(task) ? [...free, ...paused] : free)
    if (await context.machines.canTakeOver(task, name)) return name;
  return undefined;
}

async function moveRun(context: Context, task: Task, pauses: Pauses): Promise<void> {
  const successor = await successorOf(context, task, pauses);
  if (!successor && !task.taskyard.pending?.undecided) return;
  await writeTask(context, task.id, async (current, now) => {
    // Whoever changed it meanwhile has looked for itself.
    if (current.history.length !== task.history.length) return current;
    const isPaused = pauses.has(backendOf(current) ?? "");
    if (successor) return movedTo(current, successor, whyItLeaves(current, isPaused), now);
    const { text } = await readResult(context, current, latestRun(current));
    return leftWhereItIs(current, outputOf(text), now);
  });
}

/** Call it outside every lock: to ask whether a CLI is installed can take seconds. */
export async function moveStuckRuns(context: Context): Promise<void> {
  const { store, machines } = context;
  if ((await store.marks(tags.movable, 1)).length === 0) return;
  const pauses = await pausesInForce(context);
  const present = await machines.backendNames();
  function isStuck(key: string): boolean {
    const { backend, awaitsChoice } = parseMovable(key);
    return awaitsChoice || pauses.has(backend) || !present.includes(backend);
  }
  for await (const task of store.marked(tags.movable, isStuck))
    await moveRun(context, task, pauses).catch((err) =>
      context.log("error", "A run could not be moved to another backend", { task: task.id, err }),
    );
}
