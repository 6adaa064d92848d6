// A sparse checkout leaves files out by pattern. What a task added or changed outside the patterns is put back in.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fields, git, terminated } from "../git.ts";
import { gitDirectories } from "../git-files.ts";
import type { InWorktree } from "../workplace.ts";
import { statIfPresent } from "./files.ts";
import { type GitIn, type TrackedFile, trackedFiles } from "./tracked.ts";

async function widen(
  tracked: TrackedFile[],
  gitIn: GitIn,
  isWanted: (path: string) => unknown,
): Promise<void> {
  const wanted = tracked.filter(({ path, isLeftOut }) => isLeftOut && isWanted(path));
  if (!wanted.length) return;
  const paths = terminated(wanted.map(({ path }) => path));
  await gitIn(["update-index", "--no-skip-worktree", "-z", "--stdin"], paths);
  await gitIn(["checkout-index", "--force", "--index", "-z", "--stdin"], paths);
  for (const file of wanted) file.isLeftOut = false;
}

/** For a scratch checkout: it gets every file that the task's directory has. */
export function widenToMatch(taskRoot: string, tracked: TrackedFile[], gitIn: GitIn): Promise<void> {
  const folders = new Map<string, boolean>();
  const hasFolder = (folder: string) => {
    if (!folders.has(folder)) folders.set(folder, existsSync(`${join(taskRoot, folder)}/`));
    return folders.get(folder);
  };
  return widen(tracked, gitIn, (path) => hasFolder(dirname(path)) && statIfPresent(join(taskRoot, path)));
}

/** For a worktree, after git has applied the patterns again: it gets every file that differs from the base. */
export async function widenToWork({ worktree: { path, base } }: InWorktree): Promise<void> {
  if (!existsSync(join(gitDirectories(path).own, "info", "sparse-checkout"))) return;
  const gitIn: GitIn = (args, input) => git(path, args, { input, settings: ["index.sparse=false"] });
  const changed = new Set(
    fields(await gitIn(["diff-index", "--cached", "--name-only", "-z", `refs/heads/${base}`, "--"])),
  );
  await widen(await trackedFiles(gitIn), gitIn, (file) => changed.has(file));
}
