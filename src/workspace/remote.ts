// For a task with `repo`: the machine works in a clone of its own, and the work travels by branch.

import { existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { hasCommit } from "./checkout/link.ts";
import { askGit, git, isAncestor, objectAt, tipOf, tryGit } from "./git.ts";
import { pushCommit, remoteTip, TRANSFER } from "./landing/push.ts";
import { type InWorktree, inWorktree, type Workplace } from "./workplace.ts";
import { dropTree, inTurn, whileLocked } from "./worktree.ts";

/** The clone's name for the repository. Git LFS needs one, to know where its objects are. */
export const ORIGIN = "origin";

const theirs = (branch: string) => `refs/remotes/${ORIGIN}/${branch}`;
/** Each run replaces the task's commit. This is the one that we last sent or took, and so may replace there. */
const lastShared = (branch: string) => `refs/taskyard/shared/${branch}`;

const fetching = (branch: string) => `+refs/heads/${branch}:refs/heads/${branch}`;

/** Two machines may do this at once, and either's commit will do. */
async function makeRemotePlanBranch(repository: string, name: string, from: string): Promise<void> {
  if ((await tipOf(repository, name)) || (await remoteTip(repository, ORIGIN, name))) return;
  await git(repository, ["fetch", "--quiet", "--no-tags", ORIGIN, fetching(from)], TRANSFER);
  const commit = (await tipOf(repository, from)) ?? "";
  await pushCommit(repository, { remote: ORIGIN, commit, branch: name, lease: "" }).catch(async (error) => {
    if (!(await remoteTip(repository, ORIGIN, name))) throw error;
  });
}

/** In turn, since two gits that make one repository trip over each other. */
async function makeClone(repository: string): Promise<void> {
  mkdirSync(repository, { recursive: true, mode: 0o700 });
  await whileLocked(`${repository}.lock`, async () => {
    // Git makes this folder after HEAD, so a clone that a kill left half made is finished too.
    if (existsSync(join(repository, ".git", "objects"))) return;
    // HEAD stays on a branch that is never made, so that no checkout stands in the way of a fetch.
    await git(repository, ["init", "--quiet", "--initial-branch=taskyard-clone"]);
  });
}

export async function fetchInto({
  repository,
  worktree: { base, remote = "", planBranch },
}: InWorktree): Promise<void> {
  await makeClone(repository);
  const branches = new Set([base, planBranch?.name ?? base]);
  const refs = [...[...branches].map(fetching), `+refs/heads/taskyard/*:${theirs("taskyard/*")}`];
  await inTurn(repository, "fetch", async () => {
    await git(repository, ["config", "--", `remote.${ORIGIN}.url`, remote]);
    if (planBranch?.from) await makeRemotePlanBranch(repository, planBranch.name, planBranch.from);
    await git(repository, ["fetch", "--quiet", "--no-tags", "--prune", ORIGIN, ...refs], TRANSFER);
  });
}

/** For what needs no plan's branch, which may be gone by now. */
export const fetchBase = (place: InWorktree): Promise<void> =>
  fetchInto({ ...place, worktree: { ...place.worktree, planBranch: undefined } });

/** False where the remote no longer has the plan's branch. */
export const fetchPlanBranch = (place: InWorktree): Promise<boolean> =>
  fetchInto(place).then(
    () => true,
    async (error) => {
      const { branch, planBranch } = place.worktree;
      // One that was still to be made has not gone.
      if (planBranch?.from || (await remoteTip(place.repository, ORIGIN, branch))) throw error;
      return false;
    },
  );

/** For commits that another machine may have made. One that the remote lacks too is reported by whoever needs it. */
export async function fetchMissing(place: InWorktree, commits: string[]): Promise<void> {
  const { repository, worktree } = place;
  if (!worktree.remote) return;
  await makeClone(repository);
  let hasBranches = false;
  for (const commit of commits) {
    if (await hasCommit(repository, commit)) continue;
    // They come first, or git would send the whole history twice.
    if (!hasBranches) await fetchBase(place);
    hasBranches = true;
    const fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", ORIGIN, commit];
    if (!(await hasCommit(repository, commit))) await tryGit(repository, fetch, TRANSFER);
  }
}

/** Brings in the base, the dependencies, and what another machine has done on this task. */
export async function pull(place: Workplace, { isFirstRun = false } = {}): Promise<void> {
  if (!inWorktree(place) || !place.worktree.remote) return;
  const { repository, worktree } = place;
  await fetchInto(place);
  await fetchMissing(
    place,
    worktree.bring.map(({ commit }) => commit),
  );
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
