// Commits and merges made in the object store alone: no checkout, hook, editor or signing prompt.
import { fields, type GitOptions, git, isAncestor, tryGit } from "../git.ts";
import { type Change, compareCommits, compose } from "../status.ts";

/** Git's exit code for an option that it does not know. */
const USAGE = 129;
const REFLOG_ENTRIES_MAX = 500;

/** How the reflog names a merge of ours. */
export const LANDING = "taskyard merge";

/** Who makes a commit that is nobody's, or the user's where git knows no name. */
export const STAND_IN = { name: "Taskyard", email: "taskyard@localhost" };

const NO_IDENTITY = {
  GIT_AUTHOR_NAME: STAND_IN.name,
  GIT_AUTHOR_EMAIL: STAND_IN.email,
  GIT_COMMITTER_NAME: STAND_IN.name,
  GIT_COMMITTER_EMAIL: STAND_IN.email,
};

/** A commit with its tree, so that two can be compared without asking git. */
export interface Point {
  commit: string;
  tree: string;
}

export interface Commit extends Point {
  parents: string[];
  message: string;
  /** As the variables that give another commit the same author. */
  author: Record<string, string>;
}

/** `args` are those of `git log`, and `input` its further revisions, one a line. */
export async function readLog(root: string, args: string[], input?: string): Promise<Commit[]> {
  const format = "--format=%H%n%T%n%P%n%an%n%ae%n%aI%n%B";
  const flags = ["-z", "--no-show-signature", "--encoding=UTF-8"];
  // Last, since git reads the input there and then, without the options that follow.
  const stdin = input === undefined ? [] : ["--stdin"];
  return fields(await git(root, ["log", format, ...flags, ...args, ...stdin, "--"], { input })).map(
    (record) => {
      const [commit = "", tree = "", parents = "", name = "", email = "", date = "", ...lines] =
        record.split("\n");
      return {
        commit,
        tree,
        parents: parents.split(" ").filter(Boolean),
        message: lines.join("\n"),
        author: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date },
      };
    },
  );
}

/** Reads them all at once, and answers for each by its full id. */
export async function readCommits(root: string, ids: string[]): Promise<(id: string) => Commit> {
  const found = ids.length
    ? await readLog(root, ["--no-walk", "--ignore-missing"], `${ids.join("\n")}\n`)
    : [];
  const byId = new Map(found.map((commit) => [commit.commit, commit]));
  return (id) => {
    const commit = byId.get(id);
    if (!commit) throw new Error(`The commit ${id} is no longer in ${root}.`);
    return commit;
  };
}

export const readCommit = async (root: string, id: string): Promise<Commit> =>
  (await readCommits(root, [id]))(id);

/** In the user's name, or in ours where git knows none. */
export async function commitTree(
  root: string,
  tree: string,
  parents: string[],
  message: string,
  { sign, ...given }: GitOptions & { sign?: boolean } = {},
): Promise<string> {
  const args = [
    "commit-tree",
    sign ? "--gpg-sign" : "--no-gpg-sign",
    ...parents.flatMap((id) => ["-p", id]),
    tree,
  ];
  const settings = ["i18n.commitEncoding=UTF-8", "user.useConfigOnly=true", ...(given.settings ?? [])];
  const options = { ...given, settings, input: `${message.trimEnd()}\n` };
  const asUser = await tryGit(root, args, options);
  if (asUser.code === 0) return asUser.output.trim();
  // Only for want of an identity does git die with 128 here; a signature that failed is not tried twice.
  if (asUser.code !== 128) throw new Error(asUser.failure);
  return git(root, args, { ...options, env: { ...NO_IDENTITY, ...given.env } });
}

/** A commit that only serves a computation. */
export const throwAwayCommit = (root: string, tree: string, parent: string): Promise<string> =>
  commitTree(root, tree, [parent], "Computation", { env: NO_IDENTITY });

export interface MergedTree {
  tree: string;
  /** The tree holds these with their markers. */
  conflicts: string[];
}

export async function mergeTrees(
  root: string,
  ours: string,
  theirs: string,
  options?: GitOptions,
): Promise<MergedTree> {
  const args = ["merge-tree", "--write-tree", "--name-only", "-z", ours, theirs];
  const { code, output, failure } = await tryGit(root, args, options);
  if (code === USAGE) throw new Error("Merging branches needs git 2.38 or later. Upgrade git.");
  const [files = "", notes = ""] = output.split("\0\0");
  const [tree, ...conflicts] = fields(files);
  if (!tree || (code !== 0 && code !== 1)) throw new Error(failure);
  // Some conflicts, such as a directory renamed two ways, are in no file. Git's note names the path.
  if (code === 1 && !conflicts.length) conflicts.push(fields(notes)[1] ?? ".");
  return { tree, conflicts };
}

/** A commit that holds both. Where they conflict, it holds markers. */
export async function joinCommits(root: string, ours: string, theirs: string): Promise<string> {
  if (await isAncestor(root, theirs, ours)) return ours;
  if (await isAncestor(root, ours, theirs)) return theirs;
  return commitTree(root, (await mergeTrees(root, ours, theirs)).tree, [ours, theirs], "Baseline");
}

/** What other tasks' merges have changed in this checkout since its HEAD was `head`. */
export async function landedSince(root: string, head: string): Promise<Change[]> {
  const args = ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", `-${REFLOG_ENTRIES_MAX}`];
  const moves = (await git(root, [...args, "HEAD", "--"])).split("\n").map((line) => ({
    commit: line.split(" ")[0],
    ours: line.slice(head.length + 1).startsWith(LANDING),
  }));
  let landed: Change[] = [];
  for (let at = moves.findIndex(({ commit }) => commit === head); at > 0; at--) {
    const [older, newer] = [moves[at], moves[at - 1]];
    if (newer?.ours) landed = compose(landed, await compareCommits(root, older?.commit, newer.commit));
  }
  return landed;
}
