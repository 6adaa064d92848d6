import { awaitsAutoStart, idOf, needsSomebody, openRun, stateOf } from "../core/task/state.ts";
import type { Task } from "../core/task/task.ts";
import { clip, firstLine } from "../core/text.ts";
import { onBell } from "../supervisor/bell.ts";
import type { Context, Waiting } from "./context.ts";
import { findTask } from "./find.ts";
import { lastEvent } from "./jobs/run-files.ts";
import { followUp } from "./tasks/change.ts";

/** A supervisor's death changes no file, so a wait also looks by itself. */
const LOOK_MS = 250;
const PROGRESS_MS = 1000;
const CATCH_UP_MS = 5000;

/** Calls `look` at once, on each change that `matters`, and every `pollMs`, until it gives an answer. */
export async function lookUntil<T>(
  { store, home }: Context,
  look: () => Promise<T | undefined>,
  options: { seconds: number; signal?: AbortSignal; pollMs?: number; matters?: (uuid: string) => boolean },
): Promise<T | undefined> {
  const { seconds, signal, pollMs = LOOK_MS, matters = () => true } = options;
  const deadline = performance.now() + seconds * 1000;
  let isStale = false;
  let wake = () => {};
  const onChange = () => {
    isStale = true;
    wake();
  };
  const hear = (uuid?: string) => (!uuid || matters(uuid)) && onChange();
  const listening = seconds > 0 ? [store.watch(hear), onBell(home.path, hear)] : [];
  signal?.addEventListener("abort", onChange);
  try {
    while (!signal?.aborted) {
      isStale = false;
      const answer = await look();
      const left = deadline - performance.now();
      if (answer !== undefined || left <= 0) return answer;
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, isStale ? 0 : Math.min(left, pollMs));
        wake = () => resolve(clearTimeout(timer));
      });
    }
    return undefined;
  } finally {
    for (const stop of listening) stop();
    signal?.removeEventListener("abort", onChange);
  }
}

/** Says yes the first time, and then once in each period. */
export function every(ms: number): () => boolean {
  let due = 0;
  return () => {
    const isDue = performance.now() >= due;
    if (isDue) due = performance.now() + ms;
    return isDue;
  };
}

async function progressOf(context: Context, task: Task): Promise<string> {
  const run = openRun(task);
  const text = run && (await lastEvent(context, task, run.n))?.text;
  return `${idOf(task)}: ${clip(firstLine(text ?? "") || (task.taskyard.busy?.action ?? stateOf(task)), 200)}`;
}

/** Waits until one of the tasks needs somebody. */
export async function waitFor(
  context: Context,
  ids: string[],
  seconds: number,
  waiting: Waiting,
  isOver = needsSomebody,
) {
  const [isProgressDue, isCatchUpDue] = [every(PROGRESS_MS), every(CATCH_UP_MS)];
  let tasks: Task[] = [];
  async function look(): Promise<true | undefined> {
    tasks = [];
    for (const id of ids) tasks.push(await findTask(context, id));
    if (tasks.some(isOver)) return true;
    // The process that should have started it may have died first.
    const startable = tasks.filter(
      (task) => task.taskyard.pending || task.taskyard.busy || awaitsAutoStart(task),
    );
    if (startable.length > 0 && isCatchUpDue()) for (const task of startable) await followUp(context, task);
    const shown = tasks.find(openRun) ?? tasks[0];
    if (shown && waiting.onProgress && isProgressDue()) waiting.onProgress(await progressOf(context, shown));
    return undefined;
  }
  const matters = (uuid: string) => tasks.length < ids.length || tasks.some(({ id }) => id === uuid);
  const isMet = await lookUntil(context, look, { seconds, signal: waiting.signal, matters });
  return { tasks, timed_out: !isMet };
}

/** The wait that a submit or a control may end with. */
export async function thenWait(
  context: Context,
  task: Task,
  seconds: number,
  waiting: Waiting,
  isOver = needsSomebody,
) {
  if (seconds === 0) return { task, timed_out: undefined };
  const { tasks, timed_out } = await waitFor(context, [task.id], seconds, waiting, isOver);
  return { task: tasks[0] ?? task, timed_out };
}
