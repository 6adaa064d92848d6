// The last step of a merge: the branch moves, and the checkout that has it follows. Git would leave that
// checkout half changed after a kill or on a full disk. So the move is noted first, and the files are written
// against a copy of the index: until the branch moves, the real index still says how to put them back.

import { existsSync, readFileSync, rmdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "../../core/digest.ts";
import { errnoOf } from "../../core/refusal.ts";
import { ifPresent, readJson, writeDurably } from "../../platform/durable.ts";
import { system } from "../../platform/system.ts";
import { LANDING } from "../changes/history.ts";
import { statIfPresent } from "../checkout/files.ts";
import { copyIndex } from "../checkout/private-git.ts";
import { fields, git, quoted, terminated, tipOf, tryGit } from "../git.ts";
import { gitDirectories, headOnFile } from "../git-files.ts";
import { statOf } from "../probe.ts";
import { type Change, compareCommits, GITLINK } from "../status.ts";
import { sharedFile } from "../worktree.ts";

/** In git's lock on the index, so that we know it for ours after a kill. */
const LOCK_TEXT = "Taskyard is merging here. If that was killed, any taskyard command clears this.\n";
/** An editor's `git status` holds that lock for a moment. */
const LOCK_TRIES_MAX = 40;
const LOCK_PAUSE_MS = 50;

export interface Move {
  branch: string;
  checkout: string;
  older: string;
  newer: string;
}

/** The name of a branch's lock and note. */
export const mergeName = (branch: string): string => `merge-${digest(branch).slice(0, 16)}`;

const noteOf = (repository: string, branch: string) => sharedFile(repository, `${mergeName(branch)}.json`);
const textOf = (file: string) => ifPresent(() => readFileSync(file, "utf8"));

function indexFiles(checkout: string) {
  const index = join(gitDirectories(checkout).own, "index");
  return { index, lock: `${index}.lock`, copy: `${index}.taskyard` };
}

async function lockIndex(checkout: string): Promise<void> {
  const { lock } = indexFiles(checkout);
  for (let tries = 1; ; tries++) {
    try {
      return writeFileSync(lock, LOCK_TEXT, { flag: "wx" });
    } catch (error) {
      if (errnoOf(error) !== "EEXIST") {
        // On a full disk the file is made, and stays empty.
        rmSync(lock, { force: true });
        throw error;
      }
      if (tries === LOCK_TRIES_MAX)
        throw new Error(
          `Another git is at work in ${checkout}, or has left ${lock} behind. Merge again when that is gone.`,
        );
      await sleep(LOCK_PAUSE_MS);
    }
  }
}

/** The paths that hold nothing, all of their new content, or a start of it. Any other is as it was, or the user's since. */
async function writtenByUs({ checkout, newer }: Move, changes: Change[]): Promise<string[]> {
  const stats = new Map(changes.map(({ path }) => [path, statOf(join(checkout, path))]));
  const files = changes.filter(({ path }) => stats.get(path)?.isFile());
  const input = files.map(({ path }) => `${quoted(path)}\n`).join("");
  const ids = (await git(checkout, ["hash-object", "--stdin-paths"], { input })).split("\n");
  const ours = changes.filter(({ path }) => !stats.get(path)?.isFile()).map(({ path }) => path);
  for (const [at, { path, from, to }] of files.entries()) {
    const id = ids[at] ?? "";
    if (to?.endsWith(id)) ours.push(path);
    else if (to && !from?.endsWith(id)) {
      const { bytes } = await tryGit(checkout, ["cat-file", "--filters", `${newer}:${path}`]);
      const written = readFileSync(join(checkout, path));
      if (bytes.subarray(0, written.length).equals(written)) ours.push(path);
    }
  }
  return ours;
}

function removeWithEmptyFolders(checkout: string, path: string): void {
  if (statOf(join(checkout, path))?.isDirectory() === false) rmSync(join(checkout, path));
  try {
    for (let folder = dirname(path); folder !== "."; folder = dirname(folder))
      rmdirSync(join(checkout, folder));
  } catch {
    // It holds something else.
  }
}

async function putFilesBack(move: Move): Promise<void> {
  const { checkout, older, newer } = move;
  const all = await compareCommits(checkout, older, newer);
  const changes = all.filter(({ from, to }) => ![from, to].some((entry) => entry?.startsWith(GITLINK)));
  const ours = new Set(await writtenByUs(move, changes));
  // New files go first, which makes room on a full disk.
  for (const { path, from } of changes) if (!from && ours.has(path)) removeWithEmptyFolders(checkout, path);
  // A file that a sparse checkout leaves out is tagged S.
  const present = fields(await git(checkout, ["ls-files", "-t", "-z"])).filter((line) =>
    line.startsWith("H "),
  );
  const input = terminated(present.map((line) => line.slice(2)).filter((path) => ours.has(path)));
  if (input) await git(checkout, ["checkout-index", "--force", "-z", "--stdin"], { input });
}

/** Git's own locks on the branch, where it was killed while it wrote our commit there. */
function clearRefLocks({ checkout, branch, newer }: Move): void {
  const { own, common } = gitDirectories(checkout);
  const lock = join(common, "refs/heads", `${branch}.lock`);
  if (textOf(lock)?.trim() !== newer) return;
  rmSync(join(own, "HEAD.lock"), { force: true });
  rmSync(lock);
}

/** A kill between making the lock and writing to it leaves it empty, and as old as the note. */
function isHalfWritten(lock: string, note: string): boolean {
  const [made, noted] = [statIfPresent(lock), statSync(note)];
  return (
    made?.size === 0 &&
    made.mtimeMs >= noted.mtimeMs &&
    made.mtimeMs - noted.mtimeMs < LOCK_TRIES_MAX * LOCK_PAUSE_MS
  );
}

/** Completes a move whose branch has moved, and undoes any other. Call it with the branch's turn. */
export async function settleMove(
  repository: string,
  branch: string,
  { wasKilled = true } = {},
): Promise<void> {
  const note = noteOf(repository, branch);
  const move = readJson<Move>(note);
  if (!move) return;
  if (existsSync(join(move.checkout, ".git"))) {
    const { checkout, older, newer } = move;
    const { index, lock, copy } = indexFiles(checkout);
    const isLockOurs = textOf(lock) === LOCK_TEXT || (wasKilled && isHalfWritten(lock, note));
    clearRefLocks(move);
    const head = headOnFile(checkout, branch) ?? (await git(checkout, ["rev-parse", "HEAD"]));
    // The copy is made before any file is written, and is gone once it has become the index.
    if (existsSync(copy)) {
      if (head === older) await putFilesBack(move);
      else if (head === newer && isLockOurs) system.rename(copy, index);
      else if (head === newer) await git(checkout, ["read-tree", "-m", "-i", older, newer]);
    }
    for (const file of [`${copy}.lock`, copy, ...(isLockOurs ? [lock] : [])]) rmSync(file, { force: true });
  }
  rmSync(note);
}

const updateRef = (root: string, { branch, older, newer }: Omit<Move, "checkout">) =>
  git(root, ["update-ref", "-m", LANDING, `refs/heads/${branch}`, newer, older]);

const standsAtOlder = async ({ checkout, branch, older }: Move) =>
  headOnFile(checkout, branch) === older ||
  (await git(checkout, ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"])) ===
    `${older}\nrefs/heads/${branch}`;

async function moveWithCheckout(move: Move): Promise<void> {
  const { checkout, branch, older, newer } = move;
  const { index, copy } = indexFiles(checkout);
  await lockIndex(checkout);
  if (!(await standsAtOlder(move))) throw new Error(`${checkout} has left ${branch}. Merge again.`);
  copyIndex(index, copy);
  const options = { env: { GIT_INDEX_FILE: copy } };
  await tryGit(checkout, ["update-index", "-q", "--ignore-submodules", "--refresh"], options);
  await git(checkout, ["read-tree", "-m", "-u", "--no-recurse-submodules", older, newer], options);
  await updateRef(checkout, move);
}

/** False, with nothing changed, if the branch has left `older`. Call it with the branch's turn. */
export async function moveBranch(
  repository: string,
  { checkout, ...step }: Omit<Move, "checkout"> & { checkout?: string },
): Promise<boolean> {
  try {
    if (checkout)
      writeDurably(noteOf(repository, step.branch), JSON.stringify({ ...step, checkout } satisfies Move));
    await (checkout ? moveWithCheckout({ ...step, checkout }) : updateRef(repository, step));
    return true;
  } catch (error) {
    if ((await tipOf(repository, step.branch)) === step.older) throw error;
    return false;
  } finally {
    await settleMove(repository, step.branch, { wasKilled: false });
  }
}
