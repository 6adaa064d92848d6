// The account of what a task changed. Time is cut into stretches by snapshots, and the changes of
// each stretch are put down either to the task or to someone else: setup, a check, a merge, the user.

import { join, resolve } from "node:path";
import { holds, relative } from "../core/paths.ts";
import type { Neighbour } from "../core/verdict/evidence.ts";
import { matcher } from "../core/verdict/scope.ts";
import { makeDirectory, readJson, writeDurably } from "../platform/durable.ts";
import { landedSince } from "./changes/history.ts";
import type { SharedWith } from "./checkout/setup-result.ts";
import { idsOf, keepInLedger, sharedObjects } from "./checkout/stored-files.ts";
import type { GitOptions } from "./git.ts";
import { type Look, LostHistory, look, type Snapshot } from "./snapshot.ts";
import { type Change, compose } from "./status.ts";
import { type InRepository, rootOf, type Workplace } from "./workplace.ts";

export interface Ledger {
  /** What has been going on since `seen`. Saved beforehand, so that it outlives a crash. */
  during: "run" | "checks" | "setup" | "rest";
  seen?: Snapshot;
  /** The task's changes; in a worktree, those that `branch.tip` does not hold. */
  own: Change[];
  /** What the checks wrote. To clear it away is no change of the task's either. */
  byproducts: Change[];
  overlapped: string[];
  /** Files that a merge left in conflict. */
  conflicts: string[];
  /** Evidence was gathered with no snapshot from before the work. */
  untracked?: true;
  branch?: Branch;
  /** `gc` has freed the stored copies of `seen`. */
  isLightened?: true;
}

export interface Branch {
  /** The last commit that we made or checked out. */
  tip: string;
  /** The base and the dependencies, without the task's work: the tip's parent, or the tip while there is no work. */
  baseline: string;
  /** Absent until that is known to hold, as for a branch that another machine or the first release made. */
  isOneCommit?: true;
  /** The commits from which the baseline was last built. */
  brought?: string;
  /** Where the files are being taken. Saved beforehand, so that a kill cannot make that the task's doing. */
  moving?: Pick<Branch, "tip" | "baseline" | "brought">;
  /** The setup that this worktree has been through. */
  setup: string[];
  /** Untracked files that setup made. They may hold secrets, so even edited they stay out of commits. */
  prepared: string[];
  /** What `copy` brought. No change to these is the task's. */
  copied?: string[];
  /** There until anything has run in the worktree: who may reuse the result of its `setup`. */
  untouched?: SharedWith;
  /** Of the inputs that `setup` last saw. */
  setupKey?: string;
}

const fileOf = (place: Pick<Workplace, "ledger">): string => join(place.ledger, "ledger.json");

export const readLedger = (place: Pick<Workplace, "ledger">): Ledger =>
  readJson<Ledger>(fileOf(place)) ?? {
    during: "rest",
    own: [],
    byproducts: [],
    overlapped: [],
    conflicts: [],
  };

/** Saves the ledger, and says what goes on from here. */
export function enter(place: Workplace, ledger: Ledger, during: Ledger["during"]): void {
  ledger.during = during;
  makeDirectory(place.ledger);
  writeDurably(fileOf(place), JSON.stringify(ledger));
}

export const isArtifact = (place: InRepository, path: string): boolean =>
  place.artifacts.some((artifact) => holds(resolve(place.cwd, artifact), join(rootOf(place), path)));

/** Ends a stretch that was not the task's. */
export async function passOver(place: InRepository, ledger: Ledger): Promise<Change[]> {
  const objects = place.worktree ? undefined : sharedObjects(place);
  const { snapshot, changes } = await look(place, ledger.seen, objects).catch((error) => {
    if (error instanceof LostHistory) return look(place, undefined, objects);
    throw error;
  });
  ledger.seen = snapshot;
  ledger.isLightened = undefined;
  return changes;
}

/** Between runs, a file that stands as a later task left it was not changed by hand. */
function leftByLaterTasks(place: InRepository, { during }: Ledger): Set<string> {
  const ledgers = during === "rest" ? (place.later ?? []) : [];
  const changes = ledgers.flatMap((ledger) => {
    const { own, byproducts, branch } = readLedger({ ledger });
    return branch ? [] : [...own, ...byproducts];
  });
  return new Set(changes.map(({ path, to }) => `${to} ${path}`));
}

function madeByOthers(place: InRepository, ledger: Ledger): (change: Change) => boolean {
  const byproducts = new Map(ledger.byproducts.map((change) => [change.path, change]));
  const later = leftByLaterTasks(place, ledger);
  const isReport = matcher(rootOf(place), place.reports ?? []);
  const copied = new Set(ledger.branch?.copied);
  return ({ path, from, to }) => {
    // A worker runs the checks too, and their reports are no work.
    if (copied.has(path) || (isReport(path) && !isArtifact(place, path))) return true;
    const written = byproducts.get(path);
    if (written?.to === from && written.from === to) return true;
    // Checks that were killed left no closing snapshot. New files are then taken for their output.
    if (ledger.during === "checks" && from === null && !isArtifact(place, path)) return true;
    return later.has(`${to} ${path}`);
  };
}

function scopeOf(place: InRepository, { id, cwd, allow }: Neighbour) {
  const allows = matcher(cwd, allow);
  return { id, allow, covers: ({ path }: Change) => allows(relative(cwd, join(rootOf(place), path))) };
}

/** The stretch's changes, less what other tasks' merges brought into a shared checkout meanwhile. */
async function withoutLandings(place: InRepository, { seen }: Ledger, now: Look): Promise<Change[]> {
  if (place.worktree || !seen?.head || !now.status.head || seen.head === now.status.head) return now.changes;
  const landed = new Map(
    (await landedSince(place.repository, seen.head)).map((change) => [change.path, change]),
  );
  return now.changes.flatMap((change) => {
    const landing = landed.get(change.path);
    const from = landing?.from === change.from ? landing.to : change.from;
    return from === change.to ? [] : [{ ...change, from }];
  });
}

/** Ends a stretch that was the task's. */
export async function charge(
  place: InRepository,
  ledger: Ledger,
  neighbours: Neighbour[],
  objects?: GitOptions,
): Promise<Look> {
  const beside = place.worktree ? [] : neighbours.map((neighbour) => scopeOf(place, neighbour));
  const others = madeByOthers(place, ledger);
  const now = await look(place, ledger.seen, objects);
  const found = (await withoutLandings(place, ledger, now)).filter((change) => !others(change));
  const changes = found.filter((change) => !beside.some(({ covers }) => covers(change)));
  const unmerged = changes.filter(({ path }) => now.status.dirty.get(path)?.unmerged).map(({ path }) => path);
  // A task that may change anything may also have made what was put down to a neighbour.
  const doubtful = beside.filter(
    ({ allow, covers }) => !allow.length || (!place.allow.length && found.some(covers)),
  );
  if (!place.worktree && !objects) keepInLedger(place, idsOf(changes.flatMap(({ from, to }) => [from, to])));
  ledger.seen = now.snapshot;
  ledger.own = compose(ledger.own, changes);
  ledger.conflicts = [...new Set([...ledger.conflicts, ...unmerged])];
  ledger.overlapped = [...new Set([...ledger.overlapped, ...doubtful.map(({ id }) => id)])];
  return now;
}
