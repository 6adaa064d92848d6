// What git's own files say plainly, which is a hundred times quicker to read than to ask.
// Where they do not, as for a packed ref or a reftable, the answer is undefined and git must be asked.
import { readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { ifPresent } from "../platform/durable.ts";

/** The path in one of git's pointer files, as it is written there. */
export const readPointer = (file: string): string =>
  readFileSync(file, "utf8").replace(/^gitdir: |[\r\n]+$/g, "");

/** The checkout's own git directory, and the one that all worktrees of the repository share. */
export function gitDirectories(root: string): { own: string; common: string } {
  const dotGit = join(root, ".git");
  const own = statSync(dotGit).isDirectory() ? dotGit : resolve(root, readPointer(dotGit));
  return { own, common: resolve(own, ifPresent(() => readPointer(join(own, "commondir"))) ?? ".") };
}

export const isObjectId = (text = ""): boolean => /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(text);

/** Git takes each such name for a branch, and many others. */
export const isPlainBranchName = (name: string): boolean =>
  /^\w[\w-]*(?:[./]\w[\w-]*)*$/.test(name) && !/\.lock(?:\/|$)/.test(name);

function textIn(root: string, directory: "own" | "common", name: string): string | undefined {
  try {
    const file = join(gitDirectories(root)[directory], name);
    return statSync(file).isFile() ? readFileSync(file, "utf8").trimEnd() : undefined;
  } catch {
    return undefined;
  }
}

export function tipOnFile(root: string, branch: string): string | undefined {
  const text = isPlainBranchName(branch) ? textIn(root, "common", `refs/heads/${branch}`) : undefined;
  return isObjectId(text) ? text : undefined;
}

/** The branch's tip, where that checkout is on the branch. */
export const headOnFile = (root: string, branch: string): string | undefined =>
  textIn(root, "own", "HEAD") === `ref: refs/heads/${branch}` ? tipOnFile(root, branch) : undefined;

/** Whether it is known to be the repository's first checkout, and neither a linked worktree nor bare. */
export function isMainCheckout(root: string): boolean {
  const { own, common } = gitDirectories(root);
  const settings = textIn(root, "common", "config")?.match(/^\s*bare\b.*/gim);
  return own === common && settings?.at(-1)?.trim() === "bare = false";
}
