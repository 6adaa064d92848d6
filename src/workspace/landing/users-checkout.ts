// The checkout that has a branch, and what of the user's a merge into that branch would overwrite.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { relative } from "../../core/paths.ts";
import { ifPresent } from "../../platform/durable.ts";
import { fields, together } from "../git.ts";
import { gitDirectories, headOnFile, isMainCheckout } from "../git-files.ts";
import { statOf } from "../probe.ts";
import { compareCommits, GITLINK, readStatus } from "../status.ts";
import { gitWorktree } from "../worktree.ts";

const UNFINISHED = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];

/** During a rebase HEAD is detached, yet the branch is spoken for. */
function isRebasing(checkout: string, ref: string): boolean {
  const { own } = gitDirectories(checkout);
  const named = (folder: string) =>
    ifPresent(() => readFileSync(join(own, folder, "head-name"), "utf8").trim());
  return ["rebase-merge", "rebase-apply"].some((folder) => named(folder) === ref);
}

/** The checkouts that exist, each with its branch's ref unless its HEAD is detached. */
export async function listCheckouts(repository: string): Promise<{ path: string; ref?: string }[]> {
  const records = (await gitWorktree(repository, "list", "--porcelain", "-z")).split("\0\0").map(fields);
  const { own, common } = gitDirectories(repository);
  return records.flatMap(([first = "", ...facts], index) => {
    // For a submodule, git lists its git directory in place of the main checkout.
    const path = index === 0 && own === common ? repository : resolve(first.replace(/^worktree /, ""));
    const ref = facts.find((fact) => fact.startsWith("branch "))?.slice("branch ".length);
    return first && existsSync(join(path, ".git")) ? [{ path, ref }] : [];
  });
}

/** The checkout that has this branch, if any. It throws where the user is in the middle of something there. */
export async function checkoutOf(repository: string, branch: string): Promise<string | undefined> {
  const wanted = `refs/heads/${branch}`;
  const busy = (what: string, path: string) =>
    new Error(`${branch} is being ${what} in ${path}. Finish or abort that, and merge again.`);
  const isInMain = headOnFile(repository, branch) && isMainCheckout(repository);
  for (const { path, ref } of isInMain
    ? [{ path: repository, ref: wanted }]
    : await listCheckouts(repository)) {
    if (!ref && isRebasing(path, wanted)) throw busy("rebased", path);
    if (ref !== wanted) continue;
    if (UNFINISHED.some((name) => existsSync(join(gitDirectories(path).own, name))))
      throw busy("merged into", path);
    return path;
  }
  return undefined;
}

/** What stands where a new file must go: a file there or at one of its folders, or the files of a folder there. */
function occupants(checkout: string, path: string): string[] {
  const file = join(checkout, path);
  if (statOf(file)?.isDirectory()) {
    return readdirSync(file, { recursive: true, withFileTypes: true })
      .filter((entry) => !entry.isDirectory())
      .map((entry) => relative(checkout, join(entry.parentPath, entry.name)));
  }
  const found: string[] = [];
  for (let part = path; part !== "."; part = dirname(part)) {
    if (statOf(join(checkout, part))?.isDirectory() === false) found.unshift(part);
  }
  return found.slice(0, 1);
}

/** The user's uncommitted, untracked and ignored files that moving from `older` to `newer` would overwrite. */
export async function inTheWay(checkout: string, older: string, newer: string): Promise<string[]> {
  const [changes, { dirty }] = await together([compareCommits(checkout, older, newer), readStatus(checkout)]);
  const leaving = new Set(changes.filter(({ to }) => !to).map(({ path }) => path));
  const paths = changes.flatMap(({ path, from, to }) => {
    const mine = dirty.get(path);
    // Already as it should be; or a submodule, whose files stay.
    if ((mine?.staged === to && !mine.edited) || (from && to?.startsWith(GITLINK))) return [];
    if (mine) return [path];
    return from ? [] : occupants(checkout, path).filter((file) => !leaving.has(file));
  });
  return [...new Set(paths)];
}
