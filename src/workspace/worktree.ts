// Making and removing a task's linked worktree.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CheckFact } from "../core/verdict/evidence.ts";
import { endingOf } from "../core/verdict/judge.ts";
import { waitForLock } from "../platform/lock.ts";
import { copyFiles, removeTree, statIfPresent } from "./checkout/files.ts";
import { anchorHomeIgnore } from "./checkout/home-ignore.ts";
import {
  hasCommit,
  lostCommit,
  mendLink,
  missingRepository,
  registrationOf,
  shareFilterKeys,
} from "./checkout/link.ts";
import { completeWorktree } from "./checkout/submodules.ts";
import { filesToCopy } from "./checkout/untracked.ts";
import { git, tipOf, tryGit } from "./git.ts";
import { gitDirectories } from "./git-files.ts";
import { enter, type Ledger, passOver } from "./ledger.ts";
import { encloseWorktree, requireInside } from "./sandbox/enclose.ts";
import { unmarkSandboxed } from "./sandbox/marker.ts";
import type { InWorktree } from "./workplace.ts";

const LOCK_WAIT_MS_MAX = 24 * 3600_000;
const OUTPUT_TAIL_LENGTH = 1500;

/** Inside the git directory, so that processes with different homes find it too. */
export function sharedFile(repository: string, name: string): string {
  const folder = join(gitDirectories(repository).common, "taskyard");
  mkdirSync(folder, { recursive: true });
  return join(folder, name);
}

export const inTurn = async <T>(
  repository: string,
  name: string,
  act: () => Promise<T>,
  stopping?: AbortSignal,
): Promise<T> => whileLocked(sharedFile(repository, `${name}.lock`), act, stopping);

export async function whileLocked<T>(
  file: string,
  act: () => Promise<T>,
  stopping?: AbortSignal,
): Promise<T> {
  const late = AbortSignal.timeout(LOCK_WAIT_MS_MAX);
  const lock = await waitForLock(file, stopping ? AbortSignal.any([late, stopping]) : late);
  if (!lock) stopping?.throwIfAborted();
  if (!lock) throw new Error(`Another process has held ${file} for a day. End it, and try again.`);
  try {
    return await act();
  } finally {
    lock.release();
  }
}

/** In turn, because git trips over a worktree that another git has only half registered. */
export const gitWorktree = (repository: string, ...args: string[]): Promise<string> =>
  inTurn(repository, "worktrees", () => git(repository, ["worktree", ...args]));

/** Never `git worktree prune`, which would also forget the user's worktrees on a disk that is unplugged. */
export async function dropTree(place: InWorktree): Promise<void> {
  const { repository } = place;
  const { path } = place.worktree;
  removeTree(path);
  unmarkSandboxed(path);
  // Fails where git has no such worktree, which is as good.
  await inTurn(repository, "worktrees", () =>
    tryGit(repository, ["worktree", "remove", "--force", "--force", path]),
  );
}

/** Replaces whatever is there. `what` are the last arguments of `git worktree add`. */
async function addTree(place: InWorktree, ...what: string[]): Promise<void> {
  const { repository } = place;
  const { path } = place.worktree;
  if (statIfPresent(path) || registrationOf(place)) await dropTree(place);
  await gitWorktree(repository, "add", "--quiet", "--no-checkout", path, ...what);
  shareFilterKeys(repository, gitDirectories(path).own);
  encloseWorktree(place);
  await git(path, ["read-tree", "--reset", "-u", "--no-recurse-submodules", "HEAD"]);
}

export async function baseTipOf({ repository, worktree: { base } }: InWorktree): Promise<string> {
  const tip = await tipOf(repository, base);
  if (!tip) throw new Error(`The base branch ${base} no longer exists in ${repository}. Create it again.`);
  return tip;
}

/** There while a task's worktree is half made or half removed, and so holds no work. */
const unsoundMark = (place: InWorktree): string => join(place.ledger, "unsound");

export const hasWorktree = (place: InWorktree): boolean =>
  existsSync(place.worktree.path) && !existsSync(unsoundMark(place));

export async function whileUnsound(place: InWorktree, act: () => Promise<void>): Promise<void> {
  mkdirSync(place.ledger, { recursive: true, mode: 0o700 });
  writeFileSync(unsoundMark(place), "");
  await act();
  rmSync(unsoundMark(place));
}

/** Makes the task's worktree where it is missing: from its branch if that was kept, else from the base. True if it did. */
export async function ensureWorktree(place: InWorktree, ledger: Ledger): Promise<boolean> {
  const { repository, worktree } = place;
  anchorHomeIgnore(place.home);
  const missing = missingRepository(place);
  if (missing) throw new Error(missing);
  if (hasWorktree(place)) {
    if (!ledger.branch)
      throw new Error(
        `${worktree.path} exists, but Taskyard has no record of it. Move it away, and try again.`,
      );
    const wasUnlinked = ledger.during === "run" && !statIfPresent(join(worktree.path, ".git"))?.isFile();
    await mendLink(place, ledger.branch.tip);
    encloseWorktree(place);
    requireInside(place, worktree.path, place.cwd);
    if (!wasUnlinked) return false;
    throw new Error(
      `The run removed or replaced .git in ${worktree.path}. It is back: look at the files, then verify.`,
    );
  }
  if (ledger.during === "run") {
    // A fresh one would pass for a run that changed nothing.
    enter(place, ledger, "rest");
    throw new Error(
      `${worktree.path} was deleted during the run, and that run's work with it. Continue the task.`,
    );
  }
  await whileUnsound(place, async () => {
    const kept = await tipOf(repository, worktree.branch);
    const tip = kept ?? ledger.branch?.tip ?? (await baseTipOf(place));
    if (!kept && ledger.branch && !(await hasCommit(repository, tip)))
      throw new Error(lostCommit(place, tip));
    await addTree(place, ...(kept ? [worktree.branch] : ["-b", worktree.branch, tip]));
    const baseline =
      ledger.branch?.baseline ??
      (kept ? await git(repository, ["merge-base", tip, await baseTipOf(place)]) : tip);
    await completeWorktree(place);
    const copied = copyFiles(await filesToCopy(place), worktree.path).filter(({ kind }) => kind !== "folder");
    ledger.branch = {
      tip,
      baseline,
      isOneCommit: tip === baseline || undefined,
      setup: [],
      prepared: [],
      copied: copied.map(({ path }) => path),
      untouched: tip === baseline && !worktree.bring.length ? "any task" : "this task",
    };
    ledger.own = [];
    ledger.byproducts = [];
    ledger.seen = undefined;
    await passOver(place, ledger);
    enter(place, ledger, "rest");
  });
  return true;
}

export const withOutput = (fact: CheckFact): string =>
  `${endingOf(fact)}.\n${fact.output.slice(-OUTPUT_TAIL_LENGTH)}`.trimEnd();
