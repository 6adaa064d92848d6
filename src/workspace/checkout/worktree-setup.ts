// `setup` in a task's own worktree.
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CheckFact } from "../../core/verdict/evidence.ts";
import { ifPresent, makeDirectory } from "../../platform/durable.ts";
import { waitForLock } from "../../platform/lock.ts";
import { git } from "../git.ts";
import { gitDirectories } from "../git-files.ts";
import type { Branch } from "../ledger.ts";
import type { InWorktree, Shell } from "../workplace.ts";
import { copyFiles, makeFolderIn, removeTree } from "./files.ts";
import { pointTo } from "./link.ts";
import { copyIndex, privateGitFolder, refsOf, writePrivateGit } from "./private-git.ts";
import { runSetupCommands } from "./setup.ts";
import {
  confirmResult,
  findResult,
  keepResult,
  listCheckout,
  type SharedWith,
  setupKey,
} from "./setup-result.ts";
import { trackedFiles } from "./tracked.ts";
import { filesToCopy } from "./untracked.ts";

/** After this, a task stops waiting for another's `setup`, and runs its own. */
const SHARED_SETUP_WAIT_MS = 15 * 60_000;

/** Brings the worktree's private git directory level with its real one, and returns it. */
export async function freshPrivateGit(place: InWorktree, head: string): Promise<string> {
  const { path: root, branch } = place.worktree;
  const directory = privateGitFolder(place.ledger);
  // Submodules that `setup` cloned live there. All else that a command left may be a link that we would follow.
  for (const name of ifPresent(() => readdirSync(directory)) ?? [])
    if (name !== "modules") removeTree(join(directory, name));
  writePrivateGit(directory, { source: root, root, head, branch, refs: await refsOf(root) });
  copyIndex(join(gitDirectories(root).own, "index"), join(directory, "index"));
  return directory;
}

/** Installers such as husky's write to git's config and hooks, which a linked worktree shares with the user. */
async function runApart(place: InWorktree, branch: Branch, shell: Shell): Promise<CheckFact | undefined> {
  const { path, setup } = place.worktree;
  const real = gitDirectories(path).own;
  const apart = await freshPrivateGit(place, branch.tip);
  // A sandbox mounts it in the real one's place.
  if (!place.sandbox) pointTo(path, apart);
  try {
    makeFolderIn(path, place.cwd);
    return await runSetupCommands(place, setup, place.cwd, shell);
  } finally {
    if (!place.sandbox) pointTo(path, real);
  }
}

/** Undefined without `setup_inputs`. */
export async function setupKeyOf(place: InWorktree): Promise<string | undefined> {
  const { path, setup } = place.worktree;
  if (!place.setup_inputs?.length || !setup.length) return undefined;
  return setupKey(place, setup, await trackedFiles((args) => git(path, args)), await filesToCopy(place));
}

function reuse(place: InWorktree, key: string): boolean {
  const { path } = place.worktree;
  const result = findResult(place, key, path);
  if (!result) return false;
  const copied = copyFiles(result, path);
  if (confirmResult(result, result.files)) return true;
  for (const file of copied) if (file.kind !== "folder") removeTree(join(path, file.path));
  return false;
}

/** Tasks that start together wait for the first one's result, unless it is known that none can be shared. */
async function runOnce(place: InWorktree, branch: Branch, shell: Shell, key: string, sharedWith: SharedWith) {
  makeDirectory(join(place.home, "locks"));
  const turn = join(place.home, "locks", `setup-${key}`);
  const unshared = `${turn}.unshared`;
  const signals = [AbortSignal.timeout(SHARED_SETUP_WAIT_MS), ...(shell.stopping ? [shell.stopping] : [])];
  let lock = sharedWith === "any task" ? await waitForLock(turn, AbortSignal.any(signals)) : undefined;
  try {
    if (existsSync(unshared) || findResult(place, key, place.worktree.path)) {
      lock?.release();
      lock = undefined;
    }
    if (reuse(place, key)) return undefined;
    const before = listCheckout(place.worktree.path);
    const failed = await runApart(place, branch, shell);
    if (failed) return failed;
    if (!(await keepResult(place, key, place.worktree.path, before, sharedWith)) && lock)
      writeFileSync(unshared, "");
    return undefined;
  } finally {
    lock?.release();
  }
}

/** `sharedWith` is absent once anything has run in the worktree. Returns the command that failed, if one did. */
export async function setUpWorktree(
  place: InWorktree,
  branch: Branch,
  shell: Shell,
  sharedWith?: SharedWith,
): Promise<CheckFact | undefined> {
  if (!place.worktree.setup.length) return undefined;
  const key = await setupKeyOf(place);
  branch.setupKey = key;
  return key && sharedWith ? runOnce(place, branch, shell, key, sharedWith) : runApart(place, branch, shell);
}
