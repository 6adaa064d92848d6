// What can be read off one record.

import { uuidOf } from "../ids.ts";
import { type Question, withSteersAfter } from "../live/record.ts";
import type { Run, Verdict } from "./account.ts";
import type { Input } from "./input.ts";
import { getsVerdict, isClaimable, isGroup, kindOf } from "./kinds.ts";
import { repositoryOf } from "./repository.ts";
import type { State } from "./states.ts";
import type { Task } from "./task.ts";

/** The id that callers use: the chosen name, else the UUID. */
export const idOf = (task: Task): string => task.taskyard.name ?? task.id;

export const dependencyIds = (task: Task): string[] => task.taskyard.input?.depends_on.map(uuidOf) ?? [];

export const latestRun = (task: Task): Run | undefined => task.taskyard.runs.at(-1);

/** A verify adds no work, so the work is still that of the run before it. */
export const latestWork = (task: Task): Run | undefined =>
  task.taskyard.runs.findLast(({ kind }) => kind !== "verify");

/** What the next run is asked: its own prompt, then every steer that waits. */
export const nextPrompt = ({ taskyard: { pending, steers }, payload }: Task): string =>
  withSteersAfter(pending?.prompt ?? payload.description, steers);

export const runNumber = (task: Task): number => latestRun(task)?.n ?? 0;

export function openRun(task: Task): Run | undefined {
  const run = latestRun(task);
  return run?.outcome ? undefined : run;
}

/** What the live run waits to be answered. One that is being stopped waits for nothing. */
export const openQuestion = (task: Task): Question | undefined =>
  task.taskyard.cancel || task.status === "cancelled" ? undefined : openRun(task)?.question;

/** The verdict in force: it names the latest run, and the status has not changed since. */
export function verdictOf(task: Task): Verdict | undefined {
  const verdict = task.taskyard.verdicts?.at(-1);
  if (!verdict || verdict.run !== runNumber(task)) return undefined;
  return task.history.slice(verdict.entry).every(({ status }) => status === task.status)
    ? verdict
    : undefined;
}

export function stateOf(task: Task): State {
  if (latestRun(task)?.outcome === "unknown") return "unknown";
  if (openRun(task)) return "in-progress";
  return verdictOf(task)?.kind ?? (task.status as State);
}

/** The input with every revision applied. Only tasks made by `agent_submit` have one. */
export function termsOf(task: Task): Input | undefined {
  const { input, revised } = task.taskyard;
  if (!input || !revised) return input;
  const hasMoved = revised.backend !== undefined && revised.backend !== input.backend;
  return { ...input, ...revised, model: revised.model ?? (hasMoved ? undefined : input.model) };
}

/** The task is done by an adapter, rather than by an agent that claims it. */
export const backendOf = (task: Task): string | undefined => termsOf(task)?.backend;

export const hasFallback = (task: Task): boolean =>
  kindOf(task) === "backend" && Boolean(termsOf(task)?.fallback?.length);

/** Where its runs work: its worktree, if it has one. */
export function workDirOf(task: Task): string | undefined {
  const { input, worktree, repository } = task.taskyard;
  if (!input || !worktree || !repository) return input?.cwd;
  return input.repo ? worktree.path : worktree.path + input.cwd.slice(repository.length);
}

/** Whether commits of one task can be merged into the other. */
export const shareHistory = (a: Task, b: Task): boolean => repositoryOf(a) === repositoryOf(b);

/** The tree that a task shares with others. A worktree is its own. */
export const sharedTreeOf = ({ taskyard }: Task): string | undefined =>
  taskyard.worktree ? undefined : taskyard.repository;

/** Whether `completed` is worth nothing without evidence. */
export function needsEvidence(task: Task): boolean {
  const terms = termsOf(task);
  if (!terms || isGroup(task)) return false;
  const named = [terms.artifacts, terms.checks, terms.hidden_checks ?? [], terms.allow, terms.forbid];
  const isReviewed = terms.reviewer !== undefined && terms.reviewer !== "none";
  return isReviewed || terms.isolation === "worktree" || named.some((list) => list.length > 0);
}

/** Approved and free, so that an agent may claim it once it passes the gate. */
export const isOnBoard = (task: Task): boolean =>
  stateOf(task) === "approved" &&
  isClaimable(task) &&
  !task.taskyard.owner &&
  task.queue_location === "queue";

/** Its pending run begins as soon as the gate lets it. */
export function waitsForBackend(task: Task): boolean {
  const { pending, held } = task.taskyard;
  return pending !== undefined && !held && kindOf(task) === "backend" && task.status === "approved";
}

/** An `auto` task whose first run is asked for as soon as it is ready. */
export function awaitsAutoStart(task: Task): boolean {
  const { pending, held, runs } = task.taskyard;
  const isAuto = task.workflow_mode === "auto" && kindOf(task) === "backend";
  return isAuto && task.status === "approved" && runs.length === 0 && !pending && !held;
}

export const awaitsVerdict = (task: Task): boolean => getsVerdict(task) && stateOf(task) === "completed";

/** Nothing will happen to the task until somebody acts on it. */
export function needsSomebody(task: Task): boolean {
  if (openQuestion(task)) return true;
  const { busy, pending, held } = task.taskyard;
  if (held && task.status === "approved") return true;
  if (busy || stateOf(task) === "in-progress" || isOnBoard(task) || awaitsAutoStart(task)) return false;
  return !(pending && task.status === "approved");
}
