// A task's work is one commit whose parent is all that it was built on: the base, and the dependencies
// that had not landed. The difference between the two is the task's own, and can be put on any other commit.
import { askGit, isAncestor } from "../git.ts";
import type { Work } from "../workplace.ts";
import {
  type Commit,
  joinCommits,
  type MergedTree,
  mergeTrees,
  type Point,
  readCommit,
  readCommits,
  readLog,
  throwAwayCommit,
} from "./history.ts";

const WORK = "Taskyard-Work";
const STANDS_FOR = "Taskyard-Stands-For";
const RESOLVES = "Taskyard-Resolves";

/** Resolves each conflict within a file for the work that is being put on top. */
const FAVOUR_THEIRS = [
  "merge.default=taskyard-theirs",
  "merge.taskyard-theirs.driver=git merge-file --theirs %A %O %B",
];

export interface Delta {
  /** The commit by which the records know it. */
  origin: string;
  from: Point;
  /** A descendant of `from`. */
  to: Commit;
}

/**
 * `standsFor` is the accepted commit of a dependency, where this is its copy on another baseline.
 * `isResolvedAbove`: it conflicted there, and the task on top was told to resolve that.
 */
export function workMessage(
  id: string,
  subject: string,
  standsFor?: string,
  isResolvedAbove = false,
): string {
  const trailers = [
    `${WORK}: ${id}`,
    standsFor && `${STANDS_FOR}: ${standsFor}`,
    isResolvedAbove && `${RESOLVES}: ${standsFor}`,
  ];
  return `${subject}\n\n${trailers.filter(Boolean).join("\n")}`;
}

const trailerOf = ({ message }: Commit, key: string) =>
  new RegExp(`\\n${key}: (\\S+)$`, "m").exec(message)?.[1];

export const originOf = (commit: Commit): string => trailerOf(commit, STANDS_FOR) ?? commit.commit;

export const isWorkOf = (commit: Commit, id: string): boolean => trailerOf(commit, WORK) === id;

/**
 * What a commit of a task's branch was built on, found from history alone. It may be one that somebody
 * put on top of ours, or one of a release that merged the base and the dependencies into the branch.
 */
export async function baselineOf(root: string, { id, commit, builtOn = [] }: Work, baseTip: string) {
  const search = ["--first-parent", "--max-count=1", `--grep=^${WORK}: `, "--basic-regexp"];
  const [marked] = await readLog(root, [...search, commit, "--not", baseTip]);
  const parts = [await askGit(root, ["merge-base", commit, baseTip])];
  if (marked) parts.push(isWorkOf(marked, id) ? marked.parents[0] : marked.commit);
  for (const other of marked ? [] : builtOn) {
    if (await isAncestor(root, other, commit).catch(() => false)) parts.push(other);
  }
  let baseline: string | undefined;
  for (const part of parts) if (part) baseline = baseline ? await joinCommits(root, baseline, part) : part;
  if (!baseline) throw new Error(`The work of task ${id} shares no history with its base any more.`);
  return baseline;
}

const parentOf = ({ parents }: Commit) => parents[0] ?? "none";

const fromParent = (to: Commit, read: (id: string) => Commit): Delta => ({
  origin: to.commit,
  from: read(parentOf(to)),
  to,
});

async function withParents(root: string, commits: Commit[]): Promise<Delta[]> {
  const read = await readCommits(root, commits.map(parentOf));
  return commits.map((to) => fromParent(to, read));
}

/** A branch gives one for each commit that the base lacks, oldest first. */
async function branchDeltas(root: string, commit: Commit, baseTip: string): Promise<Delta[]> {
  const commits = await readLog(root, ["--first-parent", "--reverse", commit.commit, "--not", baseTip]);
  // Somebody merged the base in, and how they resolved that is in no single commit's difference.
  if (commits.some(({ parents }) => parents.length > 1) && (await isAncestor(root, baseTip, commit.commit)))
    return [{ origin: commit.commit, from: await readCommit(root, baseTip), to: commit }];
  return withParents(root, commits);
}

async function unmarkedDelta(root: string, work: Work, commit: Commit, baseTip: string): Promise<Delta> {
  const from = await readCommit(root, await baselineOf(root, work, baseTip));
  const to = { ...commit, commit: await throwAwayCommit(root, commit.tree, from.commit) };
  return { origin: commit.commit, from, to };
}

/** By each work's commit. */
export async function deltasOf(root: string, works: Work[], baseTip: string): Promise<Map<string, Delta[]>> {
  const read = await readCommits(
    root,
    works.flatMap(({ commit }) => [commit, `${commit}^`]),
  );
  const marked = works.filter(({ id, commit, isBranch }) => !isBranch && isWorkOf(read(commit), id));
  const deltas = new Map(marked.map(({ commit }) => [commit, [fromParent(read(commit), read)]]));
  for (const work of works) {
    if (deltas.has(work.commit)) continue;
    const commit = read(work.commit);
    deltas.set(
      work.commit,
      work.isBranch
        ? await branchDeltas(root, commit, baseTip)
        : [await unmarkedDelta(root, work, commit, baseTip)],
    );
  }
  return deltas;
}

/** The tree of `onto` with the delta in it. */
export async function pick(
  root: string,
  { from, to }: { from: Point; to: Point },
  onto: Pick<Point, "tree">,
  { favourTheirs = false } = {},
): Promise<MergedTree> {
  if (from.tree === onto.tree) return { tree: to.tree, conflicts: [] };
  if (from.tree === to.tree) return { tree: onto.tree, conflicts: [] };
  // Before git 2.40, a merge's base can be chosen only by making it the parent.
  const ours = await throwAwayCommit(root, onto.tree, from.commit);
  return mergeTrees(root, ours, to.commit, { settings: favourTheirs ? FAVOUR_THEIRS : [] });
}

/**
 * For a delta that conflicts with `onto`: the tree that it gave below one of the `dependents`, whose own
 * work resolves that conflict. It is sound only with that dependent on top.
 */
export async function pickAsResolved(
  root: string,
  delta: Delta,
  onto: Point,
  dependents: string[],
): Promise<string | undefined> {
  if (!dependents.length) return undefined;
  const search = ["--fixed-strings", `--grep=${RESOLVES}: ${delta.origin}`, `^${onto.commit}`];
  for (const standIn of await withParents(root, await readLog(root, search, `${dependents.join("\n")}\n`))) {
    const { tree, conflicts } = await pick(root, standIn, onto);
    if (!conflicts.length) return tree;
  }
  return undefined;
}
