import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../core/refusal.ts";
import { listed } from "../core/verdict/judge.ts";
import { ownWork } from "./changes/commit.ts";
import { holdsWork } from "./changes/landed.ts";
import { mendLink, missingRepository } from "./checkout/link.ts";
import { git, privateObjects, tipOf, withScratch } from "./git.ts";
import { gitDirectories } from "./git-files.ts";
import { readLedger } from "./ledger.ts";
import { isCheckout } from "./repository.ts";
import { look } from "./snapshot.ts";
import { compareCommits, compose, stagedPaths } from "./status.ts";
import { type InWorktree, inWorktree, type Workplace } from "./workplace.ts";
import { dropTree, hasWorktree, whileUnsound } from "./worktree.ts";

async function whyKeep(place: InWorktree, requireMerged: boolean): Promise<string | undefined> {
  const { path, branch, base } = place.worktree;
  const ledger = readLedger(place);
  if (!ledger.branch) return "Taskyard has no record of what is in it";
  if (missingRepository(place))
    return `its repository is gone, so nobody can tell what is in it. Delete ${path} by hand`;
  await mendLink(place, ledger.branch.tip);
  if (existsSync(join(gitDirectories(path).own, "locked"))) return "it is locked by `git worktree lock`";
  const { changes, status } = await withScratch((folder) =>
    look(place, ledger.seen, privateObjects(place.repository, folder, place.ledger)),
  );
  const since = compose(ledger.own, ledger.during === "setup" ? [] : changes);
  // Deleting what setup or a check wrote is no work either.
  const edited = since.filter((change) => status.dirty.has(change.path)).map((change) => change.path);
  const work = [...new Set([...edited, ...stagedPaths(status)])];
  if (work.length) return `it has uncommitted work: ${listed(work)}`;

  // A submodule's commits live in this worktree's git directory, and would go with it.
  const committed = await compareCommits(
    path,
    ledger.branch.baseline,
    status.head,
    privateObjects(place.repository, place.ledger),
  );
  const nested = committed.map((change) => change.path).filter((file) => isCheckout(join(path, file)));
  if (nested.length) return `it may hold the only copy of commits in ${listed(nested)}`;

  if (
    await git(path, [
      "rev-list",
      "--max-count=1",
      "HEAD",
      "--not",
      "--branches",
      "--glob=refs/taskyard",
      "--",
    ])
  ) {
    return "it has commits that no branch holds";
  }
  const tip = await tipOf(path, branch);
  const baseTip = await tipOf(path, base);
  if (requireMerged && tip && !(baseTip && (await holdsWork(path, ownWork(place, tip), baseTip))))
    return `${branch} has commits that ${base} lacks`;
  return undefined;
}

interface RemovalOptions {
  dryRun: boolean;
  requireMerged: boolean;
  /** If it throws, the worktree stays. */
  beforeRemoval?(place: InWorktree): Promise<void>;
}

/** Keeps the branch. A worktree that is already gone counts as removed. */
export async function removeWorktree(
  place: Workplace,
  { dryRun, requireMerged, beforeRemoval }: RemovalOptions,
): Promise<{ removed: true } | { removed: false; why: string }> {
  if (!inWorktree(place)) return { removed: false, why: "the task has no worktree" };
  try {
    const why = hasWorktree(place) && (await whyKeep(place, requireMerged));
    if (why) return { removed: false, why };
    if (!dryRun && hasWorktree(place)) await beforeRemoval?.(place);
    if (!dryRun) await whileUnsound(place, () => dropTree(place));
    return { removed: true };
  } catch (error) {
    return { removed: false, why: messageOf(error) };
  }
}
