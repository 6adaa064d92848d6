// What git knows of a tree, read without writing anything.
import type { FileChange } from "../core/verdict/evidence.ts";
import { fields, type GitOptions, git } from "./git.ts";
import { isObjectId } from "./git-files.ts";

/** What a path holds, as git's `<mode> <object id>`; null for nothing. */
export type Entry = string | null;

/** Paths here are relative to the root of the checkout. */
export interface Change {
  path: string;
  from: Entry;
  to: Entry;
}

export interface DirtyFile {
  committed: Entry;
  /** What the index holds, where that is not what HEAD holds. */
  staged?: Entry;
  /** The file on disk is not as it was staged. */
  edited?: boolean;
  /** Git's mode for the file on disk. Absent for an untracked one. */
  mode?: string;
  unmerged?: boolean;
}

export interface Status {
  /** Absent before the first commit. */
  head?: string;
  branch?: string;
  dirty: Map<string, DirtyFile>;
}

export const NO_FILE = "000000";
export const GITLINK = "160000";

const entryOf = (mode?: string, id?: string): Entry => (mode === NO_FILE ? null : `${mode} ${id}`);

export async function readStatus(root: string): Promise<Status> {
  const options = [
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=all",
    "--ignore-submodules=none",
  ];
  const status: Status = { dirty: new Map() };
  for (const line of fields(await git(root, ["status", "--porcelain=v2", "-z", ...options]))) {
    const words = line.split(" ");
    const from = (index: number) => words.slice(index).join(" ");
    if (line.startsWith("# branch.oid ") && words[2] !== "(initial)") status.head = from(2);
    else if (line.startsWith("# branch.head ")) status.branch = from(2);
    else if (words[0] === "1") {
      const staged = words[1]?.startsWith(".") ? undefined : entryOf(words[4], words[7]);
      const edited = !words[1]?.endsWith(".");
      status.dirty.set(from(8), { committed: entryOf(words[3], words[6]), staged, edited, mode: words[5] });
    } else if (words[0] === "u") {
      status.dirty.set(from(10), { committed: entryOf(words[4], words[8]), mode: words[6], unmerged: true });
    } else if (words[0] === "?") {
      // After `git rm --cached`, a file is listed twice: as deleted, and then as untracked.
      const path = from(1).replace(/\/$/, "");
      const { committed = null, staged } = status.dirty.get(path) ?? {};
      status.dirty.set(path, { committed, staged, edited: true });
    }
  }
  return status;
}

export const stagedPaths = ({ dirty }: Status): string[] =>
  [...dirty].filter(([, file]) => file.staged !== undefined || file.unmerged).map(([path]) => path);

/** Commits never change, and one step after another asks about the same two. */
let lastCompared: { ids: string; output: string } | undefined;

/** An absent commit stands for the empty tree. */
export async function compareCommits(
  root: string,
  older?: string,
  newer?: string,
  options?: GitOptions,
): Promise<Change[]> {
  if (older === newer) return [];
  const empty = () => git(root, ["hash-object", "-t", "tree", "--stdin"], { input: "" });
  const trees = [older ?? (await empty()), newer ?? (await empty())];
  const args = ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", ...trees, "--"];
  const ids = trees.join();
  const output = lastCompared?.ids === ids ? lastCompared.output : await git(root, args, options);
  if (trees.every(isObjectId)) lastCompared = { ids, output };
  return [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
    ([, oldMode, newMode, oldId, newId, path = ""]) => ({
      path,
      from: entryOf(oldMode, oldId),
      to: entryOf(newMode, newId),
    }),
  );
}

export const reversed = (changes: Change[]): Change[] =>
  changes.map(({ path, from, to }) => ({ path, from: to, to: from }));

export const kindOf = ({ from, to }: Change): FileChange["change"] =>
  !from ? "added" : to ? "modified" : "deleted";

/** The sum of two series of changes, in which a revert cancels out. */
export function compose(earlier: Change[], later: Change[]): Change[] {
  const sum = new Map(earlier.map((change) => [change.path, change]));
  for (const change of later) sum.set(change.path, { ...(sum.get(change.path) ?? change), to: change.to });
  return [...sum.values()].filter(({ from, to }) => from !== to);
}
