// Rules that span tasks must find a few of them exactly, and without reading all. Each task therefore
// carries marks, derived from its record alone, which the store keeps in step with every write.

import { digest } from "../digest.ts";
import { mayLandLater } from "../landing/state.ts";
import { groupMarksOf, turnInGroup } from "../plan/marks.ts";
import type { Run } from "../task/account.ts";
import { PRIORITIES } from "../task/input.ts";
import { kindOf } from "../task/kinds.ts";
import {
  awaitsVerdict,
  backendOf,
  dependencyIds,
  hasFallback,
  isOnBoard,
  latestRun,
  openRun,
  runNumber,
  sharedTreeOf,
  stateOf,
  waitsForBackend,
} from "../task/state.ts";
import { isOpen, type Task } from "../task/task.ts";
import { parseTime } from "../time.ts";

/** Both parts hold only `A-Za-z0-9._-` and stay under 128 characters. Marks of one tag sort by key. */
export interface Mark {
  tag: string;
  key: string;
}

export const tags = {
  /** Has a supervised run, or a review under way; `parseRunning` reads the key. */
  running: "running",
  /** Has a chore. */
  busy: "busy",
  /** Has a claim with a lease, keyed by its end. */
  leased: "leased",
  /** Has a pending run on a backend, keyed by turn and then backend. */
  waiting: "waiting",
  /** The same, where another backend may take it over; `parseMovable` reads the key. */
  movable: "movable",
  /** Has a review that has yet to begin, keyed by its backend. */
  awaitsReviewer: "awaits-reviewer",
  unreviewed: "unreviewed",
  /** Lands by itself, and was held up by something that may pass. */
  heldLanding: "held-landing",
  lostMerge: "lost-merge",
  /** Open, and depends on that task. */
  after: (uuid: string) => `after-${uuid}`,
  /** On the board for that name or role, keyed by turn. Foreign records may hold any text as a name. */
  board: (target: string) => `board-${digest(target)}`,
  /** Has an open run in that shared checkout. */
  tree: (root: string) => `tree-${digest(root)}`,
  /** Claimed by that agent and not settled. */
  claims: (owner: string) => `claims-${digest(owner)}`,
  /** Is `unknown`, and was asked to do that work. */
  unknown: (backend: string | undefined, cwd: string, prompt: string) =>
    `unknown-${digest(backend, cwd, prompt)}`,
};

/** A time as a key that sorts. */
export const timeKey = (ms: number): string => String(Math.max(ms, 0)).padStart(15, "0");

/** Messages first, then by priority, then by age. */
function turnOf(task: Task): string {
  const urgency = (PRIORITIES as readonly string[]).indexOf(task.payload.priority);
  const rank = kindOf(task) === "message" ? 0 : PRIORITIES.length - Math.max(urgency, 0);
  return `${rank}${timeKey(parseTime(task.created) ?? 0)}`;
}

export const backendInKey = (key: string): string => key.slice(key.indexOf("-") + 1);

const UNDECIDED = "undecided";
export const parseMovable = (key: string) => ({
  backend: backendInKey(key),
  awaitsChoice: key.startsWith(UNDECIDED),
});

export interface Running {
  run: number;
  /** The start of the id of the home that supervises it. */
  home: string;
  /** A teammate's run and a launch take none: they have limits of their own. Nor does a person. */
  takesSlot: boolean;
  backend: string;
}

const runningKey = ({ n, kind, worker, backend, supervision }: Partial<Run>) =>
  `${n}.${supervision?.home.replace(/\W/g, "").slice(0, 8)}.${worker || kind === "attach" ? "free" : "slot"}-${backend}`;

export function parseRunning(key: string): Running {
  const [run, home = "", kind] = key.split(/[.-]/);
  return { run: Number(run), home, takesSlot: kind === "slot", backend: backendInKey(key) };
}

export function marksOf(task: Task): Mark[] {
  const { input, busy, owner } = task.taskyard;
  const marks: Mark[] = [];
  const add = (tag: string, key = "") => marks.push({ tag, key });
  const run = openRun(task);
  const backend = backendOf(task);
  const tree = sharedTreeOf(task);
  const isUnknown = stateOf(task) === "unknown";

  if (run?.supervision) add(tags.running, runningKey(run));
  if (run && tree) add(tags.tree(tree));
  if (run?.lease) add(tags.leased, timeKey(parseTime(run.lease.until) ?? 0));
  if (busy?.reviewer && busy.supervision)
    add(
      tags.running,
      runningKey({ n: runNumber(task), supervision: busy.supervision, backend: busy.reviewer.backend }),
    );
  if (busy?.reviewer && !busy.supervision) add(tags.awaitsReviewer, busy.reviewer.backend);
  if (busy) add(tags.busy);
  if (waitsForBackend(task)) add(tags.waiting, `${turnOf(task)}${turnInGroup(task)}-${backend}`);
  if (waitsForBackend(task) && hasFallback(task))
    add(tags.movable, `${task.taskyard.pending?.undecided ? UNDECIDED : ""}${turnOf(task)}-${backend}`);
  if (mayLandLater(task)) add(tags.heldLanding);
  if (task.taskyard.lost_merge) add(tags.lostMerge);
  // Attempts count once, by the task that they are of.
  if (awaitsVerdict(task) && !task.taskyard.member?.attempt_of) add(tags.unreviewed);
  // Work that went back to a teammate falls to the first addressee once that teammate has left.
  const addressees = new Set([task.target_agent, input?.target_agent ?? task.target_agent]);
  if (isOnBoard(task)) for (const target of addressees) add(tags.board(target), turnOf(task));
  if (owner && latestRun(task) && (run || isUnknown)) add(tags.claims(owner));
  if (input && isUnknown) add(tags.unknown(backend, input.cwd, task.payload.description));
  if (isOpen(task.status)) for (const uuid of dependencyIds(task)) add(tags.after(uuid));
  return [...marks, ...groupMarksOf(task)];
}
