// One task and its runs, as the page shows them.

import { posix, sep } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { collect } from "../../../core/collect.ts";
import type { Caller } from "../../../core/config/caller.ts";
import { digest } from "../../../core/digest.ts";
import { tags } from "../../../core/index/marks.ts";
import { isMerged, landsByItself } from "../../../core/landing/state.ts";
import { relative } from "../../../core/paths.ts";
import { hasAttempts, isPlan } from "../../../core/plan/group.ts";
import { park, unpark } from "../../../core/queue/transitions.ts";
import { Refusal } from "../../../core/refusal.ts";
import type { Run } from "../../../core/task/account.ts";
import type { Action } from "../../../core/task/action-names.ts";
import { permissionFor, wrongState } from "../../../core/task/actions.ts";
import { approve } from "../../../core/task/approval.ts";
import { idOf, latestRun, openRun, stateOf, termsOf } from "../../../core/task/state.ts";
import { isTerminal, type Task } from "../../../core/task/task.ts";
import type { TaskView } from "../../../core/task/view.ts";
import type { CheckFact } from "../../../core/verdict/evidence.ts";
import { termsSeenBy } from "../../../core/verdict/hidden-checks.ts";
import type { Context } from "../../../engine/context.ts";
import { findTask } from "../../../engine/find.ts";
import { defaultPrompt } from "../../../engine/jobs/briefing.ts";
import { readPrompt, readReported, runFile } from "../../../engine/jobs/run-files.ts";
import { viewFor } from "../../../engine/replies/views.ts";
import { dependenciesOf } from "../../../engine/tasks/related.ts";
import { detailsOf, resultOf, runNamed } from "../queries/details.ts";
import { phaseOf } from "./phase.ts";

const DEPENDENTS_MAX = 100;
const STDERR_TAIL_BYTES = 16 * 1024;

export type Offer = Action | "accept_anyway" | "accept_and_merge" | "approve" | "park" | "unpark";

/** `next`, and what only the operator can do. The rules themselves are asked, and their result is dropped. */
function offersOf(task: Task, view: TaskView, caller: Caller, now: number): Offer[] {
  const step = { actor: caller.name, note: "" };
  const mayOverride = !wrongState("accept", task) && !permissionFor("accept", task, caller);
  const allows = (result: Task | Refusal) => !(result instanceof Refusal) && result !== task;
  const landsWhenAsked = view.branch !== undefined && (isPlan(task) || !landsByItself(task));
  const more: [Offer, boolean][] = [
    ["accept_anyway", mayOverride && !view.next.includes("accept")],
    ["accept_and_merge", view.next.includes("accept") && landsWhenAsked],
    ["approve", view.counts ? "pending-approval" in view.counts : allows(approve(task, step, now))],
    ["park", !hasAttempts(task) && allows(park(task, caller, step, now))],
    ["unpark", allows(unpark(task, { caller }, step, now))],
  ];
  return [...view.next, ...more.flatMap(([offer, isPossible]) => (isPossible ? offer : []))];
}

/** A failure is no longer the news once the task has been sent back over it, or has landed. */
function failedChoreOf(task: Task) {
  const { last_chore, busy, pending } = task.taskyard;
  if (last_chore?.ok !== false || busy || pending || isMerged(task)) return undefined;
  return last_chore.at >= (latestRun(task)?.started_at ?? "") ? last_chore : undefined;
}

export async function shownTaskOf(context: Context, caller: Caller, id: string) {
  const task = await findTask(context, id);
  const view = await viewFor(context, caller, task);
  const { usage, amendments, runs, history } = detailsOf(task);
  const terms = termsOf(task);
  const dependents = await collect(context.store.marked(tags.after(task.id)), DEPENDENTS_MAX);
  return {
    task: view,
    phase: await phaseOf(context, task),
    offers: offersOf(task, view, caller, await context.store.now()),
    /** Changes whenever the runs' files may have. */
    version: digest(latestRun(task), task.taskyard.last_chore, task.status, view.commit),
    /** Work that another program completed has a result and no run. */
    has_ended: latestRun(task) ? !openRun(task) : isTerminal(task.status),
    prompt: task.payload.description,
    terms: terms && termsSeenBy(terms, task, caller),
    submitted: { by: task.source_agent, at: task.created },
    priority: task.payload.priority,
    risk: task.risk_level,
    usage: view.usage ?? usage,
    amendments,
    runs,
    history,
    failed_chore: failedChoreOf(task),
    depends_on: [...(await dependenciesOf(context, task))].map(([name, other]) => ({
      id: name,
      state: other ? stateOf(other) : "unreadable",
    })),
    blocks: dependents.map((other) => ({ id: idOf(other), state: stateOf(other) })),
  };
}
export type ShownTask = Awaited<ReturnType<typeof shownTaskOf>>;

/** The diff's paths are from the repository's root, and the evidence's from the task's directory. */
function fromRoot({ taskyard: { input, repository } }: Task, path: string): string {
  const inside = input && repository && !input.repo ? relative(repository, input.cwd) : "";
  return posix.join(...inside.split(sep), path);
}

/** A failure's text is ours or the adapter's, unless the worker itself reported the failure. */
async function hasWorkersWords(context: Context, task: Task, run: Run | undefined): Promise<boolean> {
  if (!run) return true;
  const isReport = run.outcome === "completed" || run.reason === "reported" || run.kind === "claim";
  return isReport && (await readReported(context, task, run.n)) !== undefined;
}

const plain = <T extends Partial<CheckFact>>(check: T): T =>
  check.output ? { ...check, output: stripVTControlCharacters(check.output) } : check;

export async function outcomeOf(context: Context, caller: Caller, task: Task, n: number) {
  const { evidence, review, ...result } = await resultOf(context, task, n, caller);
  const changed = evidence?.changed?.map(({ path }) => path) ?? [];
  const namedIn = (text: string) =>
    changed.filter((path) => text.includes(path)).map((path) => fromRoot(task, path));
  return {
    ...result,
    is_workers: await hasWorkersWords(context, task, runNamed(task, n)),
    review: review && {
      ...review,
      findings: review.findings.map((one) => ({ ...one, path: one.path && fromRoot(task, one.path) })),
    },
    evidence: evidence && {
      ...evidence,
      changed: evidence.changed?.length,
      doubts: (evidence.doubts ?? []).map((doubt) => ({ ...doubt, files: namedIn(doubt.text) })),
      checks: evidence.checks.map(plain),
      cells: evidence.cells?.map((cell) => ({ ...cell, failed: cell.failed.map(plain) })),
    },
  };
}
export type Outcome = Awaited<ReturnType<typeof outcomeOf>>;

/** What a run was told, and the end of what it wrote to stderr. */
export async function promptAndStderrOf(context: Context, task: Task, n: number) {
  const name = runFile(runNamed(task, n)?.n ?? 0, "stderr");
  const from = Math.max(((await context.store.files.size(task.id, name)) ?? 0) - STDERR_TAIL_BYTES, 0);
  const stderr = await context.store.files.read(task.id, name, from, STDERR_TAIL_BYTES);
  return { ...(await readPrompt(context, task, n)), stderr: stripVTControlCharacters(String(stderr ?? "")) };
}
export type PromptAndStderr = Awaited<ReturnType<typeof promptAndStderrOf>>;

/** What `continue` would send if it were given no prompt. */
export const followUpOf = async (context: Context, task: Task) => ({
  prompt: await defaultPrompt(context, task),
});
