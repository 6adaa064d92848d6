// What replies show of a group, beyond what they show of any task.

import { totalUsage } from "../run/usage.ts";
import type { Usage } from "../task/account.ts";
import type { Task } from "../task/task.ts";
import { few } from "../text.ts";
import { parseTime } from "../time.ts";
import { spentBy } from "./marks.ts";
import type { Group } from "./schema.ts";
import { countsOf, idsThat, ownMembers, type Placed, type Standing } from "./standing.ts";

const NAMED_MAX = 10;

export interface AttemptView {
  id: string;
  backend?: string;
  model?: string;
  state: string;
  run: number;
  reason?: string;
  /** One word, and the kinds of its doubts. */
  evidence?: string;
  doubts?: string[];
  review?: string;
  diff?: { files: number; added: number; removed: number };
  usage?: Usage;
  time_s: number;
}

export interface GroupView {
  /** The plan that it belongs to, and the task that it is an attempt at. */
  plan?: string;
  attempt_of?: string;
  /** Absent for a plain task. */
  group?: Group["kind"];
  /** Of a group's tasks, by state. Those that have landed count as `merged`. */
  counts?: Record<string, number>;
  /** Ids of a group's tasks: those that need somebody, and those that cannot start. */
  needs?: string[];
  stranded?: string[];
  held?: string[];
  usage?: Usage;
  attempts?: AttemptView[];
  winner?: string;
}

export const runsMs = (task: Task, now: number): number[] =>
  task.taskyard.runs.map(
    ({ started_at, ended_at }) => (parseTime(ended_at) ?? now) - (parseTime(started_at) ?? now),
  );

export function groupView(group: Task, all: Placed[]): GroupView {
  const tasks = all.map(({ task }) => task);
  const own = ownMembers(group, all);
  function named(standing: Standing, among: Placed[]): string[] | undefined {
    const ids = idsThat(standing, among);
    return ids.length > 0 ? few(ids, NAMED_MAX) : undefined;
  }
  const usage = totalUsage(tasks.map(spentBy));
  return {
    group: group.taskyard.group?.kind,
    counts: countsOf(own),
    needs: named(
      "needy",
      all.filter(({ task }) => !task.taskyard.group),
    ),
    stranded: named("stranded", own),
    held: named("held", own),
    usage: Object.values(usage).some((figure) => figure !== undefined) ? usage : undefined,
    winner: group.taskyard.group?.winner?.id,
  };
}

/** The lines that a patch adds and removes. Inside a hunk, no line is a file's heading. */
export function sizeOfPatch(patch: string): { added: number; removed: number } {
  const size = { added: 0, removed: 0 };
  let isInHunk = false;
  for (const [start] of patch.matchAll(/(?<=^|\n)(?:diff |@@|[+-])/g)) {
    if (start.length > 1) isInHunk = start === "@@";
    else if (isInHunk) size[start === "+" ? "added" : "removed"]++;
  }
  return size;
}

/** A discarded task is no longer among those that are wanted on the plan's branch. */
export function landingTally({ merged = 0, discarded = 0, ...others }: GroupView["counts"] = {}) {
  return { merged, discarded, wanted: Object.values(others).reduce((sum, n) => sum + n, merged) };
}
