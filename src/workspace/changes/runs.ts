// Each run's state is kept, so that a diff can show what one run changed: for a worktree as a ref of ours,
// and for a shared checkout as the list of the task's changes until then.

import { join } from "node:path";
import { Refusal } from "../../core/refusal.ts";
import { readJson, writeDurably } from "../../platform/durable.ts";
import { git } from "../git.ts";
import { enter, type Ledger } from "../ledger.ts";
import { type Change, compareCommits, compose, reversed } from "../status.ts";
import { type InRepository, type InWorktree, inWorktree } from "../workplace.ts";
import { baseTipOf } from "../worktree.ts";
import { branchOf, commitOn, ownWork, putOnOwnBranch } from "./commit.ts";
import { type Delta, deltasOf, pick } from "./delta.ts";

export interface RunRange {
  /** 0 stands for the time before the first run. */
  after: number;
  until: number;
  /** False where later runs have begun. */
  isUntilLatest?: boolean;
  /** What the record knows of each run that has ended. */
  runs: { n: number; commit?: string; hasLanded: boolean }[];
}

const runRefsOf = ({ id }: InRepository) => `refs/taskyard/runs/${id}/`;
const fileOf = ({ ledger }: InRepository, run: number) => join(ledger, `run-${run}.json`);

/** Call it once the run's changes are in the ledger. */
export async function keepRun(place: InRepository, ledger: Ledger): Promise<void> {
  const run = place.run ?? 1;
  if (!inWorktree(place)) return writeDurably(fileOf(place, run), JSON.stringify(ledger.own));
  const branch = branchOf(place, ledger);
  // Even no work gets a commit: only its parent says for good where the base ended.
  if (branch.tip === branch.baseline) {
    branch.tip = await commitOn(place, branch.baseline, `${branch.tip}^{tree}`);
    await putOnOwnBranch(place, branch.tip);
    enter(place, ledger, ledger.during);
  }
  await git(place.repository, ["update-ref", `${runRefsOf(place)}${run}`, branch.tip]);
}

function inSharedCheckout(
  place: InRepository,
  ledger: Ledger,
  { after, until, isUntilLatest = true }: RunRange,
): Change[] {
  const kept = (last: number) => {
    for (let run = last; run > 0; run--) {
      const changes = readJson<Change[]>(fileOf(place, run));
      if (changes) return changes;
    }
    return undefined;
  };
  const [before, then] = [after ? kept(after) : [], isUntilLatest ? ledger.own : kept(until)];
  if (!before || !then)
    throw new Refusal("not_found", "No state was kept of that run. Ask for the whole diff.");
  return compose(reversed(before), then);
}

/** From `older`, as it would be on the baseline of `newer`, so that what the base brought does not show. */
async function between(root: string, older: Delta | undefined, newer: Delta): Promise<Change[]> {
  const start = older ? await pick(root, older, newer.from) : newer.from;
  return compareCommits(root, start.tree, newer.to.tree);
}

async function inOwnWorktree(
  place: InWorktree,
  ledger: Ledger,
  { after, until, isUntilLatest = true, runs }: RunRange,
) {
  const root = place.repository;
  const listing = await git(root, [
    "for-each-ref",
    "--format=%(refname:lstrip=-1) %(objectname)",
    runRefsOf(place),
  ]);
  const kept = new Map(listing.split("\n").map((line) => line.split(" ") as [string, string]));
  const states = runs.flatMap(({ n, commit: recorded, hasLanded }) => {
    const commit = kept.get(`${n}`) ?? recorded;
    return commit && n <= until ? [{ n, commit, hasLanded }] : [];
  });
  const isOpen = isUntilLatest && !runs.some(({ n }) => n === until);
  if (isOpen && ledger.branch) states.push({ n: until, commit: ledger.branch.tip, hasLanded: false });

  // Landed work is part of the next run's baseline, so the range is cut after each landing.
  const start = states.findLast(({ n }) => n <= after);
  const ends = states.filter((state) => state.n > after && (state.hasLanded || state === states.at(-1)));
  const works = [...(start ? [start] : []), ...ends].map(({ commit }) => ownWork(place, commit));
  const deltas = await deltasOf(root, works, await baseTipOf(place));
  let older = start && !start.hasLanded ? deltas.get(start.commit)?.[0] : undefined;
  let changes: Change[] = [];
  for (const newer of ends.flatMap(({ commit }) => deltas.get(commit) ?? [])) {
    changes = compose(changes, await between(root, older, newer));
    older = undefined;
  }
  return isOpen ? compose(changes, ledger.own) : changes;
}

/** What the runs in the range changed. An open run's changes must be in `ledger`. */
export const changesOfRuns = async (
  place: InRepository,
  ledger: Ledger,
  range: RunRange,
): Promise<Change[]> =>
  inWorktree(place) ? inOwnWorktree(place, ledger, range) : inSharedCheckout(place, ledger, range);
