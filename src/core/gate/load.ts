// What else is going on, and what of it matters to one task.

import type { Config } from "../config/config.ts";
import type { Running } from "../index/marks.ts";
import { SYSTEM } from "../task/actors.ts";
import { getsVerdict, kindOf } from "../task/kinds.ts";
import { idOf, termsOf } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import type { Neighbour } from "../verdict/evidence.ts";
import { scopesCollide } from "../verdict/scope.ts";

export interface Load {
  /** The supervised runs that take a slot. */
  running: Pick<Running, "backend" | "home">[];
  /** The end of each pause in force, by backend. */
  pauses: Map<string, string>;
}

export function hasFreeSlot(backend: string, { running }: Load, config: Config): boolean {
  const own = running.filter((run) => run.backend === backend);
  const ownLimit = config.backends[backend]?.max_parallel ?? Infinity;
  return running.length < config.limits.max_parallel && own.length < ownLimit;
}

/** `max_unreviewed` holds back new work that nobody asked for by hand. */
export function obeysMaxUnreviewed(task: Task): boolean {
  const { runs, pending } = task.taskyard;
  return getsVerdict(task) && runs.length === 0 && (kindOf(task) !== "backend" || pending?.by === SYSTEM);
}

/** A first run builds on its dependencies' accepted files, unless somebody has started it in spite of them. */
export function reliesOnAcceptedFiles({ taskyard, history }: Task): boolean {
  const isOverridden = history.some(
    ({ override, action }) => override && (action === "start" || action === "continue"),
  );
  return taskyard.runs.length === 0 && Boolean(taskyard.input?.depends_on.length) && !isOverridden;
}

export function asNeighbour(task: Task): Neighbour {
  const { cwd = "", allow = [] } = termsOf(task) ?? {};
  return { id: idOf(task), cwd, allow };
}

/** The first of the live tasks in its tree that may change what this one may. */
export const scopeRival = (task: Task, beside: Task[]): Task | undefined =>
  beside.find((other) => scopesCollide(asNeighbour(task), asNeighbour(other)));
