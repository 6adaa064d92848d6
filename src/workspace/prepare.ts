import { mkdirSync } from "node:fs";
import { branchOf, commitWork } from "./changes/commit.ts";
import { fromCwd } from "./changes/diff.ts";
import { markedFiles } from "./changes/markers.ts";
import { bringIn, finishMove, forgetLandedWork } from "./changes/rebase.ts";
import { compareSharedState, noteSharedState } from "./checkout/shared-state.ts";
import { freshPrivateGit, setUpWorktree, setupKeyOf } from "./checkout/worktree-setup.ts";
import { markStart } from "./cross-check/start.ts";
import { charge, enter, type Ledger, passOver, readLedger } from "./ledger.ts";
import { watchForbidden } from "./snapshot.ts";
import type { Change } from "./status.ts";
import {
  type InRepository,
  type InWorktree,
  inRepository,
  inWorktree,
  type Shell,
  type Workplace,
} from "./workplace.ts";
import { ensureWorktree, withOutput } from "./worktree.ts";

/** Ends a stretch that was setup's. */
async function closeSetup(place: InWorktree, ledger: Ledger): Promise<void> {
  const branch = branchOf(place, ledger);
  const made = (await passOver(place, ledger)).filter(({ from }) => !from).map(({ path }) => path);
  branch.prepared = [...new Set([...branch.prepared, ...made])];
  enter(place, ledger, "rest");
}

/** No commit holds them. */
export function editsOfPrepared({ branch, own }: Ledger): Change[] {
  const prepared = new Set(branch?.prepared);
  return own.filter(({ path, from }) => from && prepared.has(path));
}

/** Makes the worktree if need be, and commits what has been done in it since the last look. */
export async function settleWorktree(
  place: InWorktree,
  ledger: Ledger,
  { beforeRun = false } = {},
): Promise<void> {
  const isNew = await ensureWorktree(place, ledger);
  await compareSharedState(place);
  if (ledger.during === "setup") await closeSetup(place, ledger);
  await finishMove(place, ledger);
  if (beforeRun) await forgetLandedWork(place, ledger);
  // One that was just made from the base has nothing to commit.
  if (!isNew || branchOf(place, ledger).tip !== branchOf(place, ledger).baseline) {
    await commitWork(place, ledger);
    enter(place, ledger, "rest");
  }
  mkdirSync(place.cwd, { recursive: true });
}

export const needsSetup = (place: InWorktree, ledger: Ledger): boolean =>
  JSON.stringify(branchOf(place, ledger).setup) !== JSON.stringify(place.worktree.setup);

/** Returns why it failed, if it did. */
export async function setUp(place: InWorktree, ledger: Ledger, shell: Shell): Promise<string | undefined> {
  const branch = branchOf(place, ledger);
  const { untouched } = branch;
  branch.untouched = undefined;
  enter(place, ledger, "setup");
  try {
    const failed = await setUpWorktree(place, branch, shell, untouched);
    if (failed) return `Setup ${withOutput(failed)}`;
    branch.setup = place.worktree.setup;
    return undefined;
  } finally {
    await closeSetup(place, ledger);
  }
}

type Prepared = { conflicts: string[] } | { failed: string };

async function openRun(place: InRepository, ledger: Ledger): Promise<void> {
  if (ledger.seen) await watchForbidden(place, ledger.seen);
  if (ledger.branch) ledger.branch.untouched = undefined;
  if (inWorktree(place) && place.sandbox) await freshPrivateGit(place, branchOf(place, ledger).tip);
  else if (inWorktree(place)) await noteSharedState(place);
  enter(place, ledger, "run");
  markStart(place);
}

async function prepareWorktree(place: InWorktree, ledger: Ledger, shell: Shell): Promise<Prepared> {
  await settleWorktree(place, ledger, { beforeRun: true });
  const isSetUp = !needsSetup(place, ledger);
  if (!isSetUp) {
    // Setup should see a dependency's new lock file, but would choke on markers that only a worker can resolve.
    await bringIn(place, ledger, "skip");
    const failed = await setUp(place, ledger, shell);
    if (failed) return { failed };
  }
  const conflicts = new Set([
    ...(await bringIn(place, ledger, "mark")),
    ...(await markedFiles(place, ledger, [])),
  ]);
  // If this fails, the work may be at fault, and only the worker can mend that.
  if (isSetUp && !conflicts.size && (await setupKeyOf(place)) !== branchOf(place, ledger).setupKey)
    await setUp(place, ledger, shell);
  mkdirSync(place.cwd, { recursive: true });
  await openRun(place, ledger);
  return { conflicts: [...conflicts].map((path) => fromCwd(place, path)) };
}

async function prepareShared(place: InRepository, ledger: Ledger): Promise<Prepared> {
  // A run that was never closed lost its supervisor, and what it changed still counts.
  await (ledger.during === "run" ? charge(place, ledger, []) : passOver(place, ledger));
  await openRun(place, ledger);
  return { conflicts: [] };
}

/** Before each run. `conflicts` are the files that the worker must resolve. Trouble with git is thrown. */
export async function prepare(place: Workplace, shell: Shell): Promise<Prepared> {
  if (!inRepository(place)) return { conflicts: [] };
  const ledger = readLedger(place);
  return inWorktree(place) ? prepareWorktree(place, ledger, shell) : prepareShared(place, ledger);
}
