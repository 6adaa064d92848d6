// Which backend goes on with a task when its own cannot.
import type { Run } from "../task/account.ts";
import { SYSTEM } from "../task/actors.ts";
import { moveTo, noted } from "../task/history.ts";
import { backendOf, latestRun, termsOf } from "../task/state.ts";
import { type Task, withAccount } from "../task/task.ts";
import { askedIn } from "./default-prompt.ts";
import { revised } from "./runs.ts";

/** No wait mends these: a person must log in, pay or install. */
const foundBackendUnusable = ({ reason, out_of_credit }: Run) =>
  reason === "auth" || reason === "unavailable" || out_of_credit === true;

/** Whether the fault lies with the backend, so that another may do better. */
export const isBackendAtFault = (run: Run): boolean =>
  run.outcome === "failed" && (run.reason === "usage_limit" || foundBackendUnusable(run));

/** Those that were found unusable since somebody last continued the task. */
function skippedBackends({ taskyard: { runs, pending } }: Task): string[] {
  const continued = runs.findLastIndex(({ cause }) => cause === "continue");
  const since = pending?.cause === "continue" ? [] : runs.slice(Math.max(continued, 0));
  return since.filter(foundBackendUnusable).flatMap(({ backend }) => backend ?? []);
}

/** In order: the task's `fallback`, then the backend that a person last chose. */
export function otherBackends(task: Task): string[] {
  const { input, runs, pending } = task.taskyard;
  const chosen = [...runs, pending].findLast((asked) => asked?.revise?.backend)?.revise?.backend;
  const all = new Set([...(termsOf(task)?.fallback ?? []), chosen ?? input?.backend ?? ""]);
  const unwanted = [backendOf(task), ...skippedBackends(task)];
  return [...all].filter((name) => !unwanted.includes(name));
}

/** The pending run goes to `backend`, which knows no session and is told the rest in its brief. */
export function movedTo(task: Task, backend: string, why: string, now: number): Task {
  const { pending } = task.taskyard;
  if (!pending) return task;
  const prompt = pending.prompt && askedIn(pending.prompt);
  const moved = withAccount(revised(task, { backend }), {
    pending: { ...pending, prompt, undecided: undefined, moved: true },
  });
  const note = `${backend} takes over, since ${backendOf(task)} ${why}`;
  return noted(moved, { actor: SYSTEM, action: "fallback", note }, now);
}

/** Nobody can take over now. The run waits for its own backend, unless that cannot come back by itself. */
export function leftWhereItIs(task: Task, output: string, now: number): Task {
  const { pending } = task.taskyard;
  if (!pending?.undecided) return task;
  if (!mustChangeBackend(task)) return withAccount(task, { pending: { ...pending, undecided: undefined } });
  const ended = withAccount({ ...task, result: { ...task.result, output } }, { pending: undefined });
  return moveTo(ended, "failed", { actor: SYSTEM, note: "No other backend can take over" }, now);
}

export const mustChangeBackend = (task: Task): boolean =>
  skippedBackends(task).includes(backendOf(task) ?? "");

/** As in "claude …". */
export function whyItLeaves(task: Task, isPaused: boolean): string {
  const run = task.taskyard.pending?.undecided ? latestRun(task) : undefined;
  if (run?.out_of_credit) return "is out of credit";
  if (run?.reason === "auth") return "is not logged in";
  if (run?.reason === "usage_limit") return "has reached a usage limit";
  return isPaused && !run ? "is paused" : "is not available";
}
