// For a task with `repo`: the machine works in a clone of its own, and the work travels by branch.
import { mkdirSync, rmSync } from "node:fs";
import { askGit, git, isAncestor, objectAt, tipOf, tryGit } from "./git.ts";
import { pushCommit, remoteTip, TRANSFER } from "./landing/push.ts";
import { isCheckout } from "./repository.ts";
import { type InWorktree, inWorktree, type Workplace } from "./workplace.ts";
import { dropTree, inTurn } from "./worktree.ts";

/** The clone's name for the repository. Git LFS needs one, to know where its objects are. */
export const ORIGIN = "origin";

const theirs = (branch: string) => `refs/remotes/${ORIGIN}/${branch}`;
/** Each run replaces the task's commit. This is the one that we last sent or took, and so may replace there. */
const lastShared = (branch: string) => `refs/taskyard/shared/${branch}`;

const fetching = (branch: string) => `+refs/heads/${branch}:refs/heads/${branch}`;

/** Two machines may do this at once, and either's commit will do. */
async function makeRemotePlanBranch(
  repository: string,
  { name, from }: { name: string; from: string },
): Promise<void> {
  if ((await tipOf(repository, name)) || (await remoteTip(repository, ORIGIN, name))) return;
  await git(repository, ["fetch", "--quiet", "--no-tags", ORIGIN, fetching(from)], TRANSFER);
  const commit = (await tipOf(repository, from)) ?? "";
  await pushCommit(repository, { remote: ORIGIN, commit, branch: name, lease: "" }).catch(async (error) => {
    if (!(await remoteTip(repository, ORIGIN, name))) throw error;
  });
}

export async function fetchInto({
  repository,
  worktree: { base, remote = "", planBranch },
}: InWorktree): Promise<void> {
  mkdirSync(repository, { recursive: true, mode: 0o700 });
  // HEAD stays on a branch that is never made, so that no checkout stands in the way of a fetch.
  if (!isCheckout(repository)) await git(repository, ["init", "--quiet", "--initial-branch=taskyard-clone"]);
  const branches = new Set([base, planBranch?.name ?? base]);
  const refs = [...[...branches].map(fetching), `+refs/heads/taskyard/*:${theirs("taskyard/*")}`];
  await inTurn(repository, "fetch", async () => {
    await git(repository, ["config", "--", `remote.${ORIGIN}.url`, remote]);
    if (planBranch) await makeRemotePlanBranch(repository, planBranch);
    await git(repository, ["fetch", "--quiet", "--no-tags", "--prune", ORIGIN, ...refs], TRANSFER);
  });
}

/** Brings in the base, the dependencies, and what another machine has done on this task. */
export async function pull(place: Workplace, { isFirstRun = false } = {}): Promise<void> {
  if (!inWorktree(place) || !place.worktree.remote) return;
  const { repository, worktree } = place;
  await fetchInto(place);
  const pushed = await objectAt(repository, theirs(worktree.branch));
  const shared = await objectAt(repository, lastShared(worktree.branch));
  const own = await tipOf(repository, worktree.branch);
  if (!pushed || pushed === shared) return;
  if (pushed !== own) {
    if (own && own !== shared && !(await isAncestor(repository, own, pushed))) return;
    if (isFirstRun)
      throw new Error(
        `${worktree.remote} already has a branch ${worktree.branch}. Delete it, or choose another id.`,
      );
    await dropTree(place);
    rmSync(place.ledger, { recursive: true, force: true });
    await git(repository, ["update-ref", `refs/heads/${worktree.branch}`, pushed]);
  }
  await git(repository, ["update-ref", lastShared(worktree.branch), pushed]);
}

/** What may be replaced there: what we left, or nothing. An earlier release noted none, so there it is any commit of ours. */
async function leaseOn({ repository, worktree: { branch } }: InWorktree): Promise<string> {
  const there = await remoteTip(repository, ORIGIN, branch);
  if (!there) return "";
  const shared = await objectAt(repository, lastShared(branch));
  return shared ?? ((await tryGit(repository, ["cat-file", "-e", there])).code === 0 ? there : "");
}

export async function push(place: Workplace): Promise<void> {
  if (!inWorktree(place) || !place.worktree.remote) return;
  const { repository, worktree } = place;
  const { branch } = worktree;
  const commit = await tipOf(repository, branch);
  if (!commit) return;
  if (!(await askGit(repository, ["config", `remote.${ORIGIN}.url`]))) await fetchInto(place);
  await pushCommit(repository, { remote: ORIGIN, commit, branch, lease: await leaseOn(place) });
  await git(repository, ["update-ref", lastShared(branch), commit]);
}
