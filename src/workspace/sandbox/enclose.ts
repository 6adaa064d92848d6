// Marks the checkouts of a sandboxed task, before anything of its content is put there.
import { join } from "node:path";
import { holds } from "../../core/paths.ts";
import { realDirectory } from "../../platform/paths.ts";
import { privateGitFolder } from "../checkout/private-git.ts";
import { gitDirectories } from "../git-files.ts";
import type { InRepository, InWorktree } from "../workplace.ts";
import { markSandboxed, usersCheckout } from "./marker.ts";
import { hiddenTestsOf } from "./named-paths.ts";
import { noteAtRest } from "./own-git.ts";

export function encloseWorktree(place: InWorktree): void {
  const { sandbox: policy, repository, ledger, worktree } = place;
  if (!policy) return;
  const { common } = gitDirectories(repository);
  const git = { own: gitDirectories(worktree.path).own, common };
  markSandboxed({
    root: worktree.path,
    policy,
    readable: [usersCheckout(repository), repository, common],
    git,
    privateGit: privateGitFolder(ledger),
    hiddenTests: hiddenTestsOf(place),
  });
}

/** `objects` are further folders that have an `objects` folder. */
export function encloseScratch(
  { sandbox: policy, repository }: InRepository,
  root: string,
  objects: string[],
): void {
  if (!policy) return;
  const git = gitDirectories(repository);
  const readable = [
    usersCheckout(repository),
    repository,
    git.common,
    ...objects.map((folder) => join(folder, "objects")),
  ];
  markSandboxed({ root, policy, readable, git });
  noteAtRest(root);
}

/** We read and write in the task's directory from outside, where a link would lead past the sandbox. */
export function requireInside({ sandbox }: InRepository, root: string, cwd: string): void {
  if (sandbox && !holds(root, realDirectory(cwd)))
    throw new Error(
      `The task's directory ${cwd} is a link that leads out of its checkout. Remove that, or discard the task.`,
    );
}
