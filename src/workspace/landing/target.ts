// The branch that work lands on: in the user's repository, or for a task with `repo` on the remote.
import { git } from "../git.ts";
import { fetchBase, ORIGIN } from "../remote.ts";
import type { InWorktree, Shell } from "../workplace.ts";
import { baseTipOf } from "../worktree.ts";
import { moveBranch } from "./move-branch.ts";
import { pushCommit, runPrePush } from "./push.ts";
import { checkoutOf, inTheWay } from "./users-checkout.ts";

export interface Target {
  tip(): Promise<string>;
  /** The user's files that the move would overwrite, and the checkout that they are in. */
  obstacles(older: string, newer: string): Promise<{ checkout: string; paths: string[] } | undefined>;
  /** False, with nothing changed, if the branch has left `older`. */
  move(older: string, newer: string): Promise<boolean>;
}

function localBranch(place: InWorktree): Target {
  const { repository, worktree } = place;
  let checkout: string | undefined;
  return {
    tip: () => baseTipOf(place),
    async obstacles(older, newer) {
      checkout = await checkoutOf(repository, worktree.base);
      const paths = checkout ? await inTheWay(checkout, older, newer) : [];
      return checkout && paths.length ? { checkout, paths } : undefined;
    },
    move: (older, newer) => moveBranch(repository, { branch: worktree.base, checkout, older, newer }),
  };
}

/** A merge counts only once the remote has it. The remote refuses it if the base has moved meanwhile. */
function remoteBranch(place: InWorktree, shell: Shell, notices: string[]): Target {
  const { repository, worktree } = place;
  const tip = () => fetchBase(place).then(() => baseTipOf(place));
  return {
    tip,
    obstacles: async () => undefined,
    async move(older, newer) {
      const push = { remote: ORIGIN, commit: newer, branch: worktree.base, lease: older };
      notices.push(...(await runPrePush(place, shell, push, older)));
      try {
        await pushCommit(repository, push);
      } catch (error) {
        // The answer may have been lost on its way, so the next round looks for the work there.
        if ((await tip()) !== older) return false;
        throw error;
      }
      await git(repository, ["update-ref", `refs/heads/${worktree.base}`, newer]);
      return true;
    },
  };
}

export const targetOf = (place: InWorktree, shell: Shell, notices: string[]): Target =>
  place.worktree.remote ? remoteBranch(place, shell, notices) : localBranch(place);
