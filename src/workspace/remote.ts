// For a task with `repo`: the machine works in a clone of its own, and the work travels by branch.
import { mkdirSync, rmSync } from "node:fs";
import { messageOf } from "../core/refusal.ts";
import { askGit, git, isAncestor, tipOf } from "./git.ts";
import { merge } from "./merge.ts";
import { isCheckout } from "./repository.ts";
import { type InWorktree, inWorktree, type Shell, type Workplace } from "./workplace.ts";
import { dropTree, inTurn } from "./worktree.ts";

const PUSH_ATTEMPTS_MAX = 3;
/** Nobody is there to notice a transfer that has stalled. */
const TRANSFER = { settings: ["http.lowSpeedLimit=1", "http.lowSpeedTime=120"] };

const theirs = (branch: string) => `refs/remotes/origin/${branch}`;

async function fetchInto({ repository, worktree: { base } }: InWorktree, url: string): Promise<void> {
  mkdirSync(repository, { recursive: true, mode: 0o700 });
  // HEAD stays on a branch that is never made, so that no checkout stands in the way of a fetch.
  if (!isCheckout(repository)) await git(repository, ["init", "--quiet", "--initial-branch=taskyard-clone"]);
  const refs = [`+refs/heads/${base}:refs/heads/${base}`, `+refs/heads/taskyard/*:${theirs("taskyard/*")}`];
  await inTurn(repository, "fetch", () =>
    git(repository, ["fetch", "--quiet", "--no-tags", "--prune", "--", url, ...refs], TRANSFER),
  );
}

/** Brings in the base, the dependencies, and what another machine has done on this task. */
export async function pull(place: Workplace, { isFirstRun = false } = {}): Promise<void> {
  if (!inWorktree(place) || !place.worktree.remote) return;
  const { repository, worktree } = place;
  await fetchInto(place, worktree.remote ?? "");
  const pushed = await askGit(repository, ["rev-parse", "--quiet", "--verify", theirs(worktree.branch)]);
  const own = await tipOf(repository, worktree.branch);
  if (!pushed || pushed === own || (own && !(await isAncestor(repository, own, pushed)))) return;
  if (isFirstRun)
    throw new Error(
      `${worktree.remote} already has a branch ${worktree.branch}. Delete it, or choose another id.`,
    );
  await dropTree(repository, worktree.path);
  rmSync(place.ledger, { recursive: true, force: true });
  await git(repository, ["update-ref", `refs/heads/${worktree.branch}`, pushed]);
}

const pushTo = ({ repository, worktree }: InWorktree, source: string, branch: string) =>
  git(
    repository,
    ["push", "--quiet", "--", worktree.remote ?? "", `${source}:refs/heads/${branch}`],
    TRANSFER,
  );

export async function push(place: Workplace): Promise<void> {
  if (inWorktree(place) && place.worktree.remote)
    await pushTo(place, `refs/heads/${place.worktree.branch}`, place.worktree.branch);
}

/** A merge counts only once the remote has it. The remote refuses it if the base has moved meanwhile. */
export async function mergeAndPush(place: Workplace, commit: string, shell: Shell): ReturnType<typeof merge> {
  if (!inWorktree(place) || !place.worktree.remote) return merge(place, commit, shell);
  await pull(place);
  const attempts = async (): ReturnType<typeof merge> => {
    let cause = "";
    for (let attempt = 0; attempt < PUSH_ATTEMPTS_MAX; attempt++) {
      await pull(place);
      const merged = await merge(place, commit, shell);
      cause = merged.ok
        ? await pushTo(place, merged.commit, place.worktree.base).then(() => "", messageOf)
        : "";
      if (!cause) return merged;
    }
    // Takes the merge back out of the clone.
    await pull(place);
    return { ok: false, code: "blocked", error: `Nothing was merged: ${cause}` };
  };
  return inTurn(place.repository, "push", attempts, shell.stopping);
}
