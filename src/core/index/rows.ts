// What a listing needs to know of a task, and how listings filter and order. Stores index these rows.

import { awaitsMerge, failedMerge } from "../landing/state.ts";
import { holds } from "../paths.ts";
import type { Review, Run } from "../task/account.ts";
import { getsVerdict, kindOf } from "../task/kinds.ts";
import { repositoryOf } from "../task/repository.ts";
import { awaitsVerdict, backendOf, dependencyIds, idOf, needsSomebody, stateOf } from "../task/state.ts";
import type { State } from "../task/states.ts";
import { isOpen, isTerminal, type Location, type Task } from "../task/task.ts";
import { DAY_MS, parseTime } from "../time.ts";
import { standingDoubts } from "../verdict/doubts.ts";
import { timeKey } from "./marks.ts";

/** Raise this when `Row` or `rowOf` changes, so that stored indexes are rebuilt. */
export const ROW_VERSION = 3;

export type RunRow = Pick<Run, "backend" | "model" | "worker" | "outcome" | "usage"> & {
  started: number;
  ended?: number;
  /** Absent with no evidence, or evidence from before there were doubts. */
  has_doubts?: boolean;
  reviews?: (Pick<Review, "backend" | "model" | "verdict" | "usage"> & { ended: number })[];
};

export interface Row {
  uuid: string;
  id: string;
  location: Location;
  state: State;
  status: string;
  /** Lower needs somebody sooner. */
  rank: number;
  created?: number;
  /** From then on it is hidden and may be archived, unless an open task depends on it. */
  expires?: number;
  summary: string;
  source: string;
  target: string;
  type: string;
  backend?: string;
  cwd?: string;
  /** An index that an earlier release wrote has none. */
  repository?: string;
  /** The UUIDs that it depends on. */
  after: string[];
  /** The id of the task that it is an attempt at. */
  attempt_of?: string;
  runs: RunRow[];
}

/** All that filters and orders look at. */
export type RowHead = Omit<Row, "runs">;

const NEEDY_STATES: State[] = ["unknown", "completed", "failed", "pending-approval", "approved"];
/** Ranks below this one need somebody. */
export const RANK_UNDER_WAY = NEEDY_STATES.length;

function rankOf(task: Task, state: State): number {
  if (!needsSomebody(task)) return RANK_UNDER_WAY;
  // A question is denied if it waits for long.
  if (state === "in-progress") return 0;
  if (failedMerge(task)) return NEEDY_STATES.indexOf("failed");
  const isOver = isTerminal(state) && !getsVerdict(task);
  if (NEEDY_STATES.includes(state) && !isOver) return NEEDY_STATES.indexOf(state);
  return isOpen(state) ? RANK_UNDER_WAY + 1 : RANK_UNDER_WAY + 2;
}

/** An archived task takes no action, so it could not be continued, merged or discarded. */
function needsDecision(task: Task, state: State): boolean {
  // A plan can be started again, and is not completed until each of its tasks is merged or discarded.
  if (state === "cancelled") return kindOf(task) === "plan" || task.taskyard.member?.plan !== undefined;
  return state === "failed" ? getsVerdict(task) : awaitsVerdict(task) || awaitsMerge(task);
}

function expiryOf(task: Task, state: State): number | undefined {
  const created = parseTime(task.created);
  const isSettled = isTerminal(task.status) && state !== "in-progress" && state !== "unknown";
  if (created === undefined || !isSettled || task.queue_location !== "queue") return undefined;
  return needsDecision(task, state) || task.taskyard.busy ? undefined : created + task.ttl_days * DAY_MS;
}

const SUMMARY_CHARS_MAX = 200;

function runRowOf(
  task: Task,
  { n, backend, model, worker, outcome, usage, started_at, ended_at, evidence }: Run,
): RunRow {
  const reviews = (task.taskyard.reviews ?? [])
    .filter(({ run }) => run === n)
    .map(({ backend, model, verdict, usage, at }) => ({
      backend,
      model,
      verdict,
      usage,
      ended: parseTime(at) ?? 0,
    }));
  return {
    backend,
    model,
    worker,
    outcome,
    usage,
    started: parseTime(started_at) ?? 0,
    ended: parseTime(ended_at),
    has_doubts: evidence?.doubts && standingDoubts(evidence).length > 0,
    reviews: reviews.length > 0 ? reviews : undefined,
  };
}

export function rowOf(task: Task): Row {
  const state = stateOf(task);
  return {
    uuid: task.id,
    id: idOf(task),
    location: task.queue_location,
    state,
    status: task.status,
    rank: rankOf(task, state),
    created: parseTime(task.created),
    expires: expiryOf(task, state),
    summary: task.summary.slice(0, SUMMARY_CHARS_MAX),
    source: task.source_agent,
    target: task.target_agent,
    type: task.task_type,
    backend: backendOf(task),
    cwd: task.taskyard.input?.cwd,
    repository: repositoryOf(task),
    after: dependencyIds(task),
    attempt_of: task.taskyard.member?.attempt_of,
    runs: task.taskyard.runs.map((run) => runRowOf(task, run)),
  };
}

export interface RowFilter {
  /** Default: the queue's root alone. */
  locations?: readonly Location[];
  statuses?: string[];
  backend?: string;
  /** That directory or one below it. */
  under?: string;
  /** The root of one on this machine. */
  repository?: string;
  source?: string;
  target?: string;
  type?: string;
  /** Part of the id or the summary, in any letter case. */
  text?: string;
  /** Only the tasks with these UUIDs. */
  among?: ReadonlySet<string>;
  /** Only ranks below this one. */
  rankBelow?: number;
  /** Hides what has expired by then. */
  unexpiredAt?: number;
}

export type Order = "attention" | "newest";

const isInRepository = (row: RowHead, root: string): boolean =>
  row.repository ? row.repository === root : holds(root, row.cwd ?? "");

/** `isNeeded` says whether an open task depends on that one. It is asked only of expired tasks. */
export function matches(row: RowHead, filter: RowFilter, isNeeded: (uuid: string) => boolean): boolean {
  const { locations, statuses, backend, under, source, target, type, text, rankBelow, unexpiredAt } = filter;
  return (
    (locations ? locations.includes(row.location) : row.location === "queue") &&
    (!filter.among || filter.among.has(row.uuid)) &&
    (!statuses || statuses.includes(row.status)) &&
    (!backend || row.backend === backend) &&
    (!under || holds(under, row.cwd ?? "")) &&
    (!filter.repository || isInRepository(row, filter.repository)) &&
    (!source || row.source === source) &&
    (!target || row.target === target) &&
    (!type || row.type === type) &&
    (!text || `${row.id} ${row.summary}`.toLowerCase().includes(text.toLowerCase())) &&
    (rankBelow === undefined || row.rank < rankBelow) &&
    (unexpiredAt === undefined || !isExpired(row, unexpiredAt) || isNeeded(row.uuid))
  );
}

export const isExpired = (row: RowHead, now: number): boolean =>
  row.expires !== undefined && row.expires <= now;

const END_OF_TIME = 10 ** 15 - 1;

const groupOf = (row: RowHead, order: Order): number =>
  order === "attention" ? row.rank : Number(row.location !== "dead-letters");

const createdAt = (row: RowHead): number => Math.max(row.created ?? 0, 0);

/** Rows sort by this text, rising, so the last key of a page is the cursor for the next. */
export const sortKey = (row: RowHead, order: Order): string =>
  `${groupOf(row, order)}${timeKey(END_OF_TIME - createdAt(row))}${row.uuid}`;

/** The order of `sortKey`, without making the keys. */
export const compareRows = (a: RowHead, b: RowHead, order: Order): number =>
  groupOf(a, order) - groupOf(b, order) || createdAt(b) - createdAt(a) || (a.uuid < b.uuid ? -1 : 1);
