// A task as replies show it. Every field is bounded, so that a view always fits in a reply.

import type { Caller } from "../config/caller.ts";
import { type GateFacts, isPassing, obstaclesOf, type Way } from "../gate/gate.ts";
import { commitOf, failedMerge } from "../landing/state.ts";
import { undeliveredCount } from "../live/steering.ts";
import type { GroupView } from "../plan/view.ts";
import { type ReviewView, reviewView } from "../review/reviews.ts";
import { isStopWanted } from "../run/cancel.ts";
import { clip, few, firstLine } from "../text.ts";
import type { ChoreEnd, Gist } from "./account.ts";
import type { Action } from "./action-names.ts";
import { evidenceOf, nextActions } from "./actions.ts";
import { repositoryOf } from "./repository.ts";
import {
  backendOf,
  idOf,
  isOnBoard,
  latestRun,
  openQuestion,
  runNumber,
  stateOf,
  termsOf,
  workDirOf,
} from "./state.ts";
import type { Task } from "./task.ts";

export interface TaskView extends GroupView {
  id: string;
  uuid: string;
  state: string;
  reason?: string;
  /** One line on a failure: its cause and the next step. */
  detail?: string;
  /** What a failed merge is due to. */
  fault?: ChoreEnd["fault"];
  /** After a usage limit: when the task can be continued. */
  retry_at?: string;
  run: number;
  /** While it is live: the time of its run's last event. */
  last_active?: string;
  /** How many items the latest run left unfinished. */
  unfinished?: number;
  /** How many steers have not reached the agent. */
  steering?: number;
  question?: { id: string; text: string };
  summary: string;
  backend?: string;
  model?: string;
  target_agent?: string;
  cwd?: string;
  /** The absolute path of its root, or its URL. */
  repository?: string;
  runner?: string;
  session_id?: string;
  owner?: string;
  cancel_requested: boolean;
  blocked_by: string[];
  base?: string;
  branch?: string;
  commit?: string;
  merged?: boolean;
  kept_artifacts?: string;
  busy?: string;
  evidence?: Gist;
  review?: ReviewView;
  next: Action[];
}

export interface Surroundings {
  /** How the task would begin next, and what the gate knows for that. */
  way: Way;
  facts: GateFacts;
  /** What a chore that has not begun waits for, if that is another machine. */
  choreWaitsFor?: string;
}

function blockedBy(task: Task, { way, facts, choreWaitsFor }: Surroundings): string[] {
  const { input, busy, pending, held } = task.taskyard;
  const reviewWaitsFor =
    way === "review" ? obstaclesOf(task, way, facts).flatMap(({ labels }) => labels) : [];
  if (reviewWaitsFor.length > 0) return reviewWaitsFor;
  if (busy && !busy.supervision && choreWaitsFor) return [choreWaitsFor];
  const dependency = failedMerge(task)?.dependency;
  if (dependency) return [dependency];
  const isYetToRun = input !== undefined && ["pending-approval", "approved"].includes(task.status);
  const isAsked = pending !== undefined || isOnBoard(task);
  const obstacles = obstaclesOf(task, way, facts).filter((obstacle) =>
    isPassing(obstacle) ? isAsked || obstacle.kind === "pause" : isYetToRun,
  );
  // That nobody has taken it is news only where nothing else stands in the way.
  const labels = obstacles.flatMap(({ kind, labels }) =>
    kind === "absence" && (held || obstacles.length > 1) ? [] : labels,
  );
  return isYetToRun && held ? [...labels, clip(held, 400)] : labels;
}

export function viewOf(task: Task, caller: Caller, surroundings: Surroundings): TaskView {
  const { owner, worktree, busy, session, pending } = task.taskyard;
  const run = latestRun(task);
  const question = openQuestion(task);
  // With a run pending, how the last one ended is no longer the news.
  const ended = pending ? undefined : run;
  const backend = backendOf(task);
  const unmerged = failedMerge(task);
  return {
    id: idOf(task),
    uuid: task.id,
    state: clip(stateOf(task), 64),
    reason: unmerged ? "merge_failed" : ended?.reason,
    detail: unmerged ? clip(firstLine(unmerged.error ?? ""), 400) : ended?.detail,
    fault: unmerged?.fault,
    retry_at: ended?.retry_at,
    run: runNumber(task),
    unfinished: ended?.unfinished,
    steering: undeliveredCount(task) || undefined,
    question: question && { id: question.id, text: question.text },
    summary: clip(task.summary, 120),
    plan: task.taskyard.member?.plan,
    attempt_of: task.taskyard.member?.attempt_of,
    backend: backend ?? run?.backend,
    model: (pending || !run ? termsOf(task)?.model : run.model)?.slice(0, 200),
    target_agent: backend ? undefined : clip(task.target_agent, 64),
    // Until a machine has taken it, nobody knows where a clone will lie.
    cwd: termsOf(task)?.repo && !run ? undefined : workDirOf(task),
    repository: repositoryOf(task),
    runner: run?.runner,
    session_id: run?.session_id ?? session?.id,
    owner,
    cancel_requested: isStopWanted(task) || busy?.cancelled === true,
    blocked_by: few(blockedBy(task, surroundings), 20),
    base: worktree?.base,
    branch: worktree?.branch,
    commit: commitOf(task),
    kept_artifacts: worktree?.kept_artifacts,
    merged: worktree && worktree.merged === true,
    busy: busy?.action,
    evidence: evidenceOf(task),
    review: reviewView(task),
    next: nextActions(task, caller, obstaclesOf(task, "verify", surroundings.facts).length > 0),
  };
}

/** A row of a list leaves out what is empty, and the directory that the reader is in. */
export function rowView(view: TaskView, ownCwd: string): Partial<TaskView> {
  const isEmpty = (value: unknown) =>
    value === undefined || value === false || (Array.isArray(value) && !value.length);
  const fields = Object.entries({ ...view, cwd: view.cwd === ownCwd ? undefined : view.cwd });
  return Object.fromEntries(fields.filter(([, value]) => !isEmpty(value)));
}
