// On a shared store, runs happen on other machines. Each says what it offers, and for how long to trust that.

import * as z from "zod";
import { isMerged } from "../landing/state.ts";
import { Refusal } from "../refusal.ts";
import { endRun, withLatestRun } from "../run/runs.ts";
import type { Run } from "../task/account.ts";
import { SYSTEM } from "../task/actors.ts";
import { policyFields } from "../task/approval.ts";
import { noted } from "../task/history.ts";
import { backendOf, latestRun, latestWork, openRun, runNumber, termsOf } from "../task/state.ts";
import { type Task, withAccount } from "../task/task.ts";

const offerSchema = z.object({
  name: z.string(),
  available: z.boolean(),
  version: z.string().optional(),
  reason: z.string().optional(),
  model: z.string().optional(),
  permission: z.string().optional(),
  resume: z.boolean(),
  max_auto_risk: policyFields.max_auto_risk,
});
export type Offer = z.infer<typeof offerSchema>;

export const machineSchema = z.object({
  name: z.string(),
  home: z.string(),
  /** By the store's clock. Past it, the machine is out of contact. */
  until: z.number(),
  /** Absent for a process that only looks after runs of its own, as `taskyard work` does. */
  runner: z
    .object({
      labels: z.array(z.string()),
      backends: z.array(offerSchema),
      max_parallel: z.number(),
      draining: z.boolean(),
      /** It can make a sandbox. */
      sandbox: z.boolean().optional(),
    })
    .optional(),
});
export type Machine = z.infer<typeof machineSchema>;

/** The id of the home that holds the task's files and native session, once anything has run. */
export function homeWithFiles(task: Task): string | undefined {
  const { busy, last_chore } = task.taskyard;
  return busy?.supervision?.home ?? latestWork(task)?.supervision?.home ?? last_chore?.home;
}

/** A continuation needs its native session, unless it has given that up. A fallback needs the files. */
function requiredHome(task: Task): string | undefined {
  const { fresh, moved } = task.taskyard.pending ?? {};
  const isFree = fresh || (!moved && latestRun(task)?.backend !== backendOf(task));
  return isFree && latestRun(task)?.kind !== "verify" ? undefined : homeWithFiles(task);
}

export const offers = ({ runner }: Machine, backend: string | undefined): boolean =>
  runner?.backends.some(({ name, available }) => name === backend && available) ?? false;

function isEquippedFor(machine: Machine, task: Task): boolean {
  const labels = [machine.name, ...(machine.runner?.labels ?? [])];
  const hasLabels = (termsOf(task)?.runs_on ?? []).every((label) => labels.includes(label));
  if (termsOf(task)?.sandbox && !machine.runner?.sandbox) return false;
  return hasLabels && offers(machine, backendOf(task));
}

export const fits = (machine: Machine, task: Task): boolean =>
  isEquippedFor(machine, task) && (requiredHome(task) ?? machine.home) === machine.home;

/**
 * No files tie a plan's merge to one machine, but it runs the checks of all its tasks. So it is for the runners that
 * could have done the most of them. Undefined: for any machine with its directory. `machines` are those in contact.
 */
export function runnersToMergePlan(plan: Task, members: Task[], machines: Machine[]): string[] | undefined {
  const landed = members.filter(isMerged);
  const byRunners = landed.filter(runnerOf);
  if (byRunners.length === 0) return undefined;
  const hasRepo = termsOf(plan)?.repo !== undefined;
  const needsSandbox = landed.some((task) => termsOf(task)?.sandbox);
  const rated = machines.flatMap((machine) => {
    const { name, home, runner } = machine;
    const didIt = (task: Task) => homeWithFiles(task) === home;
    // Only one that has worked in a directory is known to have it.
    const canReach = hasRepo || byRunners.some(didIt);
    if (!runner || runner.draining || !canReach || (needsSandbox && !runner.sandbox)) return [];
    return [{ name, tasks: byRunners.filter((task) => didIt(task) || isEquippedFor(machine, task)).length }];
  });
  const most = Math.max(1, ...rated.map(({ tasks }) => tasks));
  const best = rated.filter(({ tasks }) => tasks === most).map(({ name }) => name);
  return best.length > 0 || hasRepo ? best : undefined;
}

/** `running` has the home of each run that takes a slot, shortened as in a mark. */
export const hasRoom = ({ home, runner }: Machine, running: { home: string }[]): boolean =>
  runner !== undefined &&
  !runner.draining &&
  running.filter((run) => home.startsWith(run.home)).length < runner.max_parallel;

/** Why no runner has taken a pending run. `machines` are those in contact. */
export function runnerWait(task: Task, machines: Machine[], running: { home: string }[]): string {
  const { runs_on = [], cwd, repo, sandbox } = termsOf(task) ?? {};
  const fitting = machines.filter((machine) => fits(machine, task));
  if (fitting.some((machine) => hasRoom(machine, running))) {
    return `a runner has yet to take it${repo ? "" : `; it must have the directory ${cwd}`}`;
  }
  if (fitting.length > 0) return "every runner that fits is at its max_parallel, or draining";
  if (requiredHome(task))
    return `runner ${runnerOf(task)} has its session and is away; fresh_session would give that up`;
  return `no runner offers ${backendOf(task)}${sandbox ? " in a sandbox" : ""}${runs_on.length > 0 ? ` with the labels ${runs_on.join(", ")}` : ""}`;
}

export const runnerOf = (task: Task): string | undefined =>
  task.taskyard.runs.findLast(({ runner }) => runner)?.runner;

export const outOfContact = (task: Task, next: string): Refusal =>
  new Refusal(
    "blocked",
    `The files are on runner ${runnerOf(task) ?? "(unnamed)"}, which is out of contact. ${next}`,
  );

const CONTACT_LOST = "runner_lost";

/** The run may well go on, so this is never a failure and nothing starts in its place. */
export function loseContact(task: Task, now: number): Task {
  const detail =
    "Its machine is out of contact. The outcome arrives when that returns, unless you reconcile first.";
  return endRun(task, { outcome: "unknown", reason: CONTACT_LOST, detail }, undefined, now);
}

/** The latest run, if its own machine may still have something to say about it. */
export function runAwaitingOutcome(task: Task): Run | undefined {
  const run = latestRun(task);
  return run?.outcome === "unknown" && run.reason === CONTACT_LOST ? run : openRun(task);
}

export function regainContact(task: Task, now: number): Task {
  if (openRun(task)) return task;
  const reopened = withLatestRun(task, {
    outcome: undefined,
    reason: undefined,
    detail: undefined,
    ended_at: undefined,
  });
  return noted(
    reopened,
    { actor: SYSTEM, note: "Contact with its machine is back", run: runNumber(task) },
    now,
  );
}

/** The reconciled outcome stands; the history gets what really happened. */
export function noteLateOutcome(task: Task, run: Run, outcome: string, now: number): Task {
  if (run.late_outcome) return task;
  const runs = task.taskyard.runs.map((other) =>
    other.n === run.n ? { ...other, late_outcome: outcome } : other,
  );
  const end = outcome === "cancelled" ? "has now been stopped" : `ended there as ${outcome}`;
  const note = `Run ${run.n} was reconciled while its runner was out of contact, and ${end}`;
  return noted(withAccount(task, { runs }), { actor: SYSTEM, note, action: "late_outcome", run: run.n }, now);
}
