import { join } from "node:path";
import { relative } from "../../core/paths.ts";
import type { FileChange } from "../../core/verdict/evidence.ts";
import type { GitOptions } from "../git.ts";
import type { Ledger } from "../ledger.ts";
import { type Change, compareCommits, compose, kindOf } from "../status.ts";
import { type InRepository, rootOf } from "../workplace.ts";
import { patchFor } from "./patch.ts";

export const fromCwd = (place: InRepository, path: string): string =>
  relative(place.cwd, join(rootOf(place), path)) || ".";

/** All that the task has changed, less what someone has since put back. */
export async function changesOf(place: InRepository, ledger: Ledger, objects: GitOptions): Promise<Change[]> {
  const { branch, own, seen } = ledger;
  if (branch)
    return compose(await compareCommits(place.repository, branch.baseline, branch.tip, objects), own);
  const now = new Map(seen?.files.map(({ path, entry }) => [path, entry]));
  return own.filter(({ path, from }) => now.get(path) !== from);
}

export const fileChanges = (place: InRepository, changes: Change[]): FileChange[] =>
  changes
    .map((change) => ({ path: fromCwd(place, change.path), change: kindOf(change) }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));

/** What `setup` made may hold secrets, so its content is never shown. `isWhole`: `changes` are all of `changesOf`. */
export function patchOf(
  place: InRepository,
  { branch, own }: Ledger,
  changes: Change[],
  objects: GitOptions,
  { isWhole = false } = {},
): Promise<string> {
  const secret = new Set(branch?.prepared);
  const shown = changes.filter(({ path }) => !secret.has(path));
  const isCommit = branch && isWhole && !own.length && shown.length === changes.length;
  return patchFor(place.repository, shown, objects, isCommit ? [branch.baseline, branch.tip] : undefined);
}
