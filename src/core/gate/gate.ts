// The one gate. Every way to begin work asks it, and so do refusals and `blocked_by`.

import { isYetToLand } from "../landing/state.ts";
import { RUNS_MAX } from "../limits.ts";
import { defeatOf, fullnessOf, type GroupFacts, overspendingOf, savingOf, stopOf } from "../plan/holds.ts";
import { type Code, Refusal } from "../refusal.ts";
import { spentBudget } from "../run/usage.ts";
import { isApproved } from "../task/approval.ts";
import { idOf, runNumber, stateOf } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { few } from "../text.ts";
import { changedSinceAccepted } from "../verdict/verdict.ts";

/** By the id in `depends_on`. Undefined for one that is missing or cannot be read. */
export type Dependencies = Map<string, Task | undefined>;

/** For a task with attempts, ask this of its winner. */
export const blocksDependents = (task: Task | undefined): boolean =>
  !task || stateOf(task) !== "accepted" || isYetToLand(task);

/** What the gate must know beyond the task. A fact that is left out stands in nobody's way. */
export interface GateFacts {
  dependencies?: Dependencies;
  /** Accepted files of its dependencies that have changed since. */
  changedFiles?: string[];
  pause?: { backend: string; until: string };
  isFull?: boolean;
  /** A live task in the same checkout whose `allow` overlaps this one's. */
  rival?: Task;
  tooManyUnreviewed?: boolean;
  /** Why nobody is there to do the run. */
  absence?: string;
  /** For a task that needs one: why this way to begin has none. */
  whyNoSandbox?: string;
  /** Of its plan, and of the task that it is an attempt at. */
  groups?: GroupFacts[];
}

interface Finding {
  /** Its entries in `blocked_by`. */
  labels: string[];
  /** The cause and the next step, for whoever is refused. */
  message: string;
  code?: Code;
  /** It stands in the way of every member of the task's outermost group. */
  holdsAll?: boolean;
}

const waitsFor = (task: Task, label: string, code?: Code): Finding => ({
  labels: [label],
  message: `Task ${idOf(task)} cannot start now: ${label}. Try again later.`,
  code,
});

const firstOf = (groups: GroupFacts[] = [], find: (group: GroupFacts) => Finding | undefined) =>
  groups.map(find).find(Boolean);

/** In the order in which they are reported. */
const RULES = {
  runLimit: (task) =>
    runNumber(task) >= RUNS_MAX && {
      labels: [`limit of ${RUNS_MAX} runs`],
      message: `Task ${idOf(task)} has reached the limit of ${RUNS_MAX} runs. Submit a new task.`,
      code: "limit_exceeded",
    },

  approval: (task) =>
    !isApproved(task) && {
      labels: ["approval"],
      message: `Task ${idOf(task)} was never approved. Submit it again, for the operator to approve.`,
    },

  dependencies(task, { dependencies = new Map() }) {
    const unmet = [...dependencies].filter(([, other]) => blocksDependents(other));
    const standing = (other: Task) =>
      stateOf(other) === "accepted" ? "accepted, and yet to land" : stateOf(other);
    const named = unmet.map(([id, other]) => `${id} (${other ? standing(other) : "unreadable"})`);
    return (
      unmet.length > 0 && {
        labels: unmet.map(([id]) => id),
        message: `Task ${idOf(task)} waits for ${few(named, 10).join(", ")}. The latest run of each must first be accepted, and merged if it has \`land\`.`,
      }
    );
  },

  budget(task) {
    const spent = spentBudget(task);
    return (
      spent && {
        labels: [`budget: ${spent} is spent`],
        message: `Task ${idOf(task)} has spent its budget. Continue it with a higher ${spent} in revise.`,
      }
    );
  },

  fallback: (task) => task.taskyard.pending?.undecided && waitsFor(task, "the choice of a fallback"),

  winner: (task, { groups }) => firstOf(groups, ({ group }) => defeatOf(task, group)),

  planStop: (_, { groups }) => firstOf(groups, stopOf),

  sharedBudget: (_, { groups }) => firstOf(groups, overspendingOf),

  saving: (_, { groups }) => firstOf(groups, savingOf),

  planSlot: (_, { groups, isFull }) => !isFull && firstOf(groups, fullnessOf),

  pause: (task, { pause }) =>
    pause && waitsFor(task, `backend ${pause.backend} is paused until ${pause.until}`),

  slot: (task, { isFull, pause }) => isFull && !pause && waitsFor(task, "max_parallel"),

  scope: (task, { rival }) =>
    rival && {
      labels: [`scope_conflict with ${idOf(rival)}`],
      message:
        `Task ${idOf(rival)} is running in the same directory, and its allow overlaps that of ${idOf(task)}. ` +
        "Try again when it has ended, narrow allow, or use isolation: worktree or workflow_mode: auto.",
      code: "scope_conflict",
    },

  unreviewed: (task, { tooManyUnreviewed }) =>
    tooManyUnreviewed && {
      labels: ["max_unreviewed"],
      message: `Task ${idOf(task)} waits because max_unreviewed tasks await review. Wait until the lead has judged some.`,
    },

  sandbox: (task, { whyNoSandbox }) =>
    whyNoSandbox !== undefined && {
      labels: ["sandbox"],
      message: `Task ${idOf(task)} needs a sandbox. ${whyNoSandbox}`,
    },

  absence: (task, { absence }) => absence !== undefined && waitsFor(task, absence),

  changedFiles(task, { changedFiles = [] }) {
    if (changedFiles.length === 0) return undefined;
    const { code, message } = changedSinceAccepted(task, changedFiles);
    return { labels: [`${code}: ${message}`], message, code };
  },
} satisfies Record<string, (task: Task, facts: GateFacts) => Finding | false | undefined>;

export type ObstacleKind = keyof typeof RULES;
export type Obstacle = Finding & { kind: ObstacleKind };

/** May it run? What fails this is refused. All else only makes a run wait. */
const MAY_RUN = ["runLimit", "approval", "dependencies", "budget"] as const;

/** What a member's groups put in its way. An `auto` task asks all the same, so that it starts once they let it. */
const GROUP_HOLDS = ["winner", "planStop", "sharedBudget"] as const;
const GROUP_WAITS = [...GROUP_HOLDS, "saving", "planSlot"] as const;

/** Each way to begin work, with what can stand in it. */
const WAYS = {
  /** Somebody asks for a run. It then waits as the task's pending run. */
  ask: [...MAY_RUN, ...GROUP_HOLDS, "scope", "changedFiles"],
  /** An `auto` task asks for its first run, and meets the rest when its turn comes. */
  askByItself: MAY_RUN,
  /** A run with no worker spends nothing. */
  verify: ["runLimit", "approval", "dependencies", "winner", "planStop"],
  /** A landing that was held up is tried again by itself. */
  landAgain: ["planStop"],
  /** A second agent begins to read completed work. */
  review: ["budget", ...GROUP_HOLDS, "pause", "slot", "absence"],
  /** A pending run begins, here or on a runner. */
  backend: [
    ...MAY_RUN,
    ...GROUP_WAITS,
    "fallback",
    "pause",
    "slot",
    "scope",
    "unreviewed",
    "absence",
    "changedFiles",
  ],
  /** `taskyard work` takes a task. The loop itself is its slot. */
  teammate: [
    ...MAY_RUN,
    ...GROUP_WAITS,
    "pause",
    "scope",
    "unreviewed",
    "sandbox",
    "absence",
    "changedFiles",
  ],
  /** An agent that works by itself takes a task, with `claim_task` or `update_task`. */
  claim: [...MAY_RUN, ...GROUP_WAITS, "scope", "unreviewed", "sandbox", "changedFiles"],
  /** The dispatcher starts the agent of a queue task. */
  launch: [...MAY_RUN, "pause", "slot", "absence"],
} satisfies Record<string, readonly ObstacleKind[]>;
export type Way = keyof typeof WAYS;

export const applies = (kind: ObstacleKind, way: Way): boolean => WAYS[way].some((other) => other === kind);

/** Whether it passes by itself, with nobody's decision. */
export const isPassing = ({ kind }: Obstacle): boolean =>
  kind !== "changedFiles" && !GROUP_HOLDS.some((hold) => hold === kind) && !applies(kind, "askByItself");

export const obstaclesOf = (task: Task, way: Way, facts: GateFacts): Obstacle[] =>
  (Object.keys(RULES) as ObstacleKind[]).flatMap((kind) => {
    const finding = applies(kind, way) && RULES[kind](task, facts);
    return finding ? [{ ...finding, kind }] : [];
  });

export const refusalFor = ([first]: Obstacle[]): Refusal | undefined =>
  first && new Refusal(first.code ?? "blocked", first.message);
