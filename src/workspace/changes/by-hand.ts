// What somebody changed in a task's worktree after its evidence was gathered.
import { privateObjects, withScratch } from "../git.ts";
import { charge, readLedger } from "../ledger.ts";
import { settleWorktree } from "../prepare.ts";
import { push } from "../remote.ts";
import { compareCommits, compose, reversed } from "../status.ts";
import type { InWorktree } from "../workplace.ts";
import { hasWorktree } from "../worktree.ts";
import { branchOf } from "./commit.ts";
import { fromCwd } from "./diff.ts";
import { keepRun } from "./runs.ts";

/** Whatever git sees, and `verify` would count as the task's. It writes only to a scratch folder. */
export async function changedByHand(place: InWorktree, commit: string | undefined): Promise<string[]> {
  const ledger = readLedger(place);
  if (!hasWorktree(place) || !ledger.seen || ledger.during !== "rest") return [];
  const undo = reversed(ledger.own);
  await withScratch((folder) =>
    charge(place, ledger, [], privateObjects(place.repository, folder, place.ledger)),
  );
  // An override or a verify that was cut short may have committed more than the evidence knows of.
  const committed = commit ? await compareCommits(place.repository, commit, ledger.branch?.tip) : [];
  return compose(committed, compose(undo, ledger.own)).map(({ path }) => fromCwd(place, path));
}

/** Makes the run's commit hold the files as they are, for an override. Nothing else may work on the task meanwhile. */
export async function commitAsItIs(place: InWorktree): Promise<string> {
  const ledger = readLedger(place);
  await settleWorktree(place, ledger);
  await keepRun(place, ledger);
  await push(place);
  return branchOf(place, ledger).tip;
}
