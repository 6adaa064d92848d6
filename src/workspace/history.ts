// Commits and merges made in the object store alone: no checkout, hook, editor or signing prompt.
import { fields, type GitOptions, git, isAncestor, tryGit } from "./git.ts";

/** Git's exit code for an option that it does not know. */
const USAGE = 129;

export async function commitTree(
  root: string,
  tree: string,
  parents: string[],
  message: string,
  options: GitOptions = {},
): Promise<string> {
  const args = ["commit-tree", "--no-gpg-sign", "-m", message, ...parents.flatMap((id) => ["-p", id]), tree];
  const asUser = await tryGit(root, args, { ...options, settings: ["user.useConfigOnly=true"] });
  if (asUser.code === 0) return asUser.output.trim();
  const identity = ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Taskyard"],
    [`GIT_${role}_EMAIL`, "taskyard@localhost"],
  ]);
  return git(root, args, { env: { ...options.env, ...Object.fromEntries(identity) } });
}

export interface Merged {
  commit: string;
  /** The commit holds these with their markers. */
  conflicts: string[];
}

export async function mergeCommits(
  root: string,
  ours: string,
  theirs: string,
  message: string,
  options?: GitOptions,
): Promise<Merged> {
  if (await isAncestor(root, theirs, ours, options)) return { commit: ours, conflicts: [] };
  if (await isAncestor(root, ours, theirs, options)) return { commit: theirs, conflicts: [] };
  const args = ["merge-tree", "--write-tree", "--name-only", "-z", ours, theirs];
  const { code, output, failure } = await tryGit(root, args, options);
  if (code === USAGE) throw new Error("Merging branches needs git 2.38 or later. Upgrade git.");
  const [files = "", notes = ""] = output.split("\0\0");
  const [tree, ...conflicts] = fields(files);
  if (!tree || (code !== 0 && code !== 1)) throw new Error(failure);
  // Some conflicts, such as a directory renamed two ways, are in no file. Git's note names the path.
  if (code === 1 && !conflicts.length) conflicts.push(fields(notes)[1] ?? ".");
  return { commit: await commitTree(root, tree, [ours, theirs], message, options), conflicts };
}
