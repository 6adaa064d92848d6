// Moves pending runs to another backend where their own is paused, unusable or missing.
import { backendNamed } from "../core/config/config.ts";
import { fits, type Machine, offers } from "../core/gate/machines.ts";
import { parseMovable, tags } from "../core/index/marks.ts";
import { Refusal } from "../core/refusal.ts";
import { approvalLapses } from "../core/run/continue.ts";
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
import { describeBackend } from "./describe-backend.ts";
import { pausesInForce } from "./gate/pauses.ts";
import { readResult } from "./jobs/run-files.ts";
import { machinesInContact } from "./machines/presence.ts";
import { writeTask } from "./tasks/write.ts";

/** What holds for one pass over the tasks. */
interface Pass {
  pauses: Map<string, string>;
  /** Absent on one machine. */
  runners?: Machine[];
}

/** Whether it is installed where the task's files are, and may do the task with no further approval. */
async function canTakeOver(context: Context, task: Task, name: string, { runners }: Pass): Promise<boolean> {
  const backend = backendNamed(context.config(), name);
  if (!runners) {
    if (backend instanceof Refusal || approvalLapses(task, backend)) return false;
    return (await describeBackend(backend, context.machines.environments.of(task))).available;
  }
  const offered = runners
    .filter((machine) => fits(machine, movedTo(task, name, "", 0)))
    .flatMap(({ runner }) => runner?.backends.filter((offer) => offer.name === name) ?? []);
  return offered.length > 0 && !offered.some((offer) => approvalLapses(task, offer));
}

/** The first that is not paused. A task that cannot stay where it is also takes one that is. */
async function successorOf(context: Context, task: Task, pass: Pass): Promise<string | undefined> {
  const others = otherBackends(task);
  const paused = others.filter((name) => pass.pauses.has(name));
  const free = others.filter((name) => !paused.includes(name));
  for (const name of mustChangeBackend(task) ? [...free, ...paused] : free)
    if (await canTakeOver(context, task, name, pass)) return name;
  return undefined;
}

async function moveRun(context: Context, task: Task, pass: Pass): Promise<void> {
  const successor = await successorOf(context, task, pass);
  if (!successor && !task.taskyard.pending?.undecided) return;
  await writeTask(context, task.id, async (current, now) => {
    // Whoever changed it meanwhile has looked for itself.
    if (current.history.length !== task.history.length) return current;
    const isPaused = pass.pauses.has(backendOf(current) ?? "");
    if (successor) return movedTo(current, successor, whyItLeaves(current, isPaused), now);
    const { text } = await readResult(context, current, latestRun(current));
    return leftWhereItIs(current, outputOf(text), now);
  });
}

/** Call it outside every lock: to ask whether a CLI is installed can take seconds. */
export async function moveStuckRuns(context: Context): Promise<void> {
  const { store, machines } = context;
  if ((await store.marks(tags.movable, 1)).length === 0) return;
  const runners = machines.hasRunners ? await machinesInContact(context) : undefined;
  const pass = { pauses: await pausesInForce(context), runners };
  const isMissing = (name: string) =>
    runners
      ? !runners.some((machine) => offers(machine, name))
      : backendNamed(context.config(), name) instanceof Refusal;
  function isStuck(key: string): boolean {
    const { backend, awaitsChoice } = parseMovable(key);
    return awaitsChoice || pass.pauses.has(backend) || isMissing(backend);
  }
  for await (const task of store.marked(tags.movable, isStuck))
    await moveRun(context, task, pass).catch((err) =>
      context.log("error", "A run could not be moved to another backend", { task: task.id, err }),
    );
}
