// A worktree's commit is built from the task's changes, never from `git add`, so that it holds
// nothing that setup or a check wrote, whatever the agent did with the index or the branch. Each run
// replaces it, so that neither an earlier run's content nor a commit of the agent's is its ancestor.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { askGit, git, terminated, tipOf, together } from "../git.ts";
import { gitDirectories } from "../git-files.ts";
import { type Branch, charge, isArtifact, type Ledger } from "../ledger.ts";
import { type Change, GITLINK, type Status, stagedPaths } from "../status.ts";
import type { InWorktree, Work } from "../workplace.ts";
import { baseTipOf } from "../worktree.ts";
import { baselineOf, isWorkOf, workMessage } from "./delta.ts";
import { commitTree, joinCommits, readCommit } from "./history.ts";

export function branchOf(place: InWorktree, ledger: Ledger): Branch {
  if (!ledger.branch) throw new Error(`Task ${place.id} has no worktree yet. Start a run first.`);
  return ledger.branch;
}

/** Changes that no commit can hold. A new repository is one, unless it was added as a submodule. */
export function unfitChanges({ own, seen }: Ledger): Change[] {
  const unfit = new Set(seen?.files.filter((file) => file.unfit).map((file) => file.path));
  const declared = own.some(({ path }) => path === ".gitmodules");
  return own.filter(
    ({ path, from, to }) => unfit.has(path) || (!from && to?.startsWith(GITLINK) && !declared),
  );
}

/** A commit of this task's branch, as `deltasOf` takes it. */
export const ownWork = ({ id, worktree }: InWorktree, commit: string): Work => ({
  id,
  commit,
  builtOn: worktree.builtOn,
});

/** The task's one commit. It never lands itself, and so runs no hook and is not signed. */
export const commitOn = ({ id, repository, worktree }: InWorktree, baseline: string, tree: string) =>
  commitTree(repository, tree, [baseline], workMessage(id, worktree.summary || `Work on task ${id}`));

/** An agent that merged the base, or rebased on it, brought in others' work. One that committed on the base did not. */
async function withPulledBase(place: InWorktree, branch: Branch, status: Status): Promise<string> {
  const { path, base } = place.worktree;
  if (!status.head || status.head === branch.tip || status.branch === base) return branch.baseline;
  const baseTip = await tipOf(path, base);
  const pulled = baseTip && (await askGit(path, ["merge-base", baseTip, status.head]));
  return pulled ? joinCommits(path, branch.baseline, pulled) : branch.baseline;
}

/** The commit with the tree that is being written, on the baseline: the tip itself, where it is that already. */
async function commitFor(
  place: InWorktree,
  { tip, baseline }: Branch,
  writing: Promise<string>,
): Promise<string> {
  const [tree, old] = await together([writing, readCommit(place.repository, tip)]);
  const isComplete = tip === baseline || (isWorkOf(old, place.id) && old.parents.join() === baseline);
  return isComplete && old.tree === tree ? tip : commitOn(place, baseline, tree);
}

async function writeTree(root: string, changes: Change[], resetTo?: string): Promise<string> {
  const update = async (flags: string[], some: Change[]) => {
    const input = terminated(some.map(({ path }) => path));
    if (input) await git(root, ["update-index", ...flags, "-z", "--stdin"], { input });
  };
  // No process of the run is left by now, so a lock can only be that of a git that was killed.
  rmSync(join(gitDirectories(root).own, "index.lock"), { force: true });
  if (resetTo) await git(root, ["read-tree", "--reset", resetTo]);
  await update(
    ["--force-remove"],
    changes.filter(({ to }) => !to),
  );
  await update(
    ["--add", "--remove", "--replace"],
    changes.filter(({ to }) => to),
  );
  return git(root, ["write-tree"]);
}

/** Leaves the worktree on the task's branch, with no merge or rebase of the agent's half done. */
export async function putOnOwnBranch(
  { worktree: { path, branch } }: InWorktree,
  commit: string,
  status?: Status,
) {
  await git(path, ["update-ref", "-m", "taskyard: record the work", `refs/heads/${branch}`, commit]);
  if (status && status.branch !== branch) await git(path, ["symbolic-ref", "HEAD", `refs/heads/${branch}`]);
  const { own } = gitDirectories(path);
  for (const state of [
    "MERGE_HEAD",
    "MERGE_MSG",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "rebase-merge",
    "rebase-apply",
  ]) {
    rmSync(join(own, state), { recursive: true, force: true });
  }
}

/** Ends a stretch that was the task's, and commits it. */
export async function commitWork(place: InWorktree, ledger: Ledger): Promise<void> {
  const root = place.worktree.path;
  const branch = branchOf(place, ledger);
  const { status } = await charge(place, ledger, []);
  branch.prepared = branch.prepared.filter((path) => !isArtifact(place, path));
  const sealed = ledger.seen?.files.filter((file) => file.sealed).map(({ path }) => path) ?? [];
  const withheld = new Set([...branch.prepared, ...sealed, ...unfitChanges(ledger).map(({ path }) => path)]);
  const work = ledger.own.filter(({ path }) => !withheld.has(path));

  const indexIsTip = status.head === branch.tip && !stagedPaths(status).length;
  const isForeign = !branch.isOneCommit && branch.tip !== branch.baseline;
  if (isForeign) branch.baseline = await baselineOf(root, ownWork(place, branch.tip), await baseTipOf(place));
  if (work.length || !indexIsTip || status.branch !== place.worktree.branch || isForeign) {
    branch.baseline = await withPulledBase(place, branch, status);
    branch.tip = await commitFor(place, branch, writeTree(root, work, indexIsTip ? undefined : branch.tip));
    await putOnOwnBranch(place, branch.tip, status);
  }
  branch.isOneCommit = true;
  ledger.own = ledger.own.filter(({ path, to }) => to && withheld.has(path));
}
