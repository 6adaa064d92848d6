import { findingsOf } from "../core/cross-check/findings.ts";
import type { Trial } from "../core/cross-check/trial.ts";
import { holds } from "../core/paths.ts";
import type { CheckFact, Evidence, FileChange, Manifest, Neighbour } from "../core/verdict/evidence.ts";
import { outOfScope } from "../core/verdict/scope.ts";
import { unfitChanges } from "./changes/commit.ts";
import { changesOf, fileChanges, fromCwd, patchOf } from "./changes/diff.ts";
import { markedFiles } from "./changes/markers.ts";
import { keepRun } from "./changes/runs.ts";
import { examine, examineDirectory, type Occasion } from "./cross-check/examine.ts";
import { runChecks } from "./cross-check/reports.ts";
import { loadScanner } from "./cross-check/scan.ts";
import { artifactName, fingerprint, MISSING } from "./fingerprint.ts";
import { runPreCommit } from "./landing/pre-commit.ts";
import { charge, enter, type Ledger, passOver, readLedger } from "./ledger.ts";
import { editsOfPrepared, needsSetup, settleWorktree, setUp } from "./prepare.ts";
import { objectsOf } from "./snapshot.ts";
import { compose } from "./status.ts";
import {
  type InRepository,
  inRepository,
  inWorktree,
  rootOf,
  type Shell,
  type Workplace,
} from "./workplace.ts";

export interface Gathered {
  evidence: Evidence;
  manifest: Manifest;
  diff: string;
  hidden?: CheckFact[];
}

interface Reported extends Occasion {
  /** The artifacts that the worker named. */
  claimed: string[];
  neighbours: Neighbour[];
}

async function closeRun(place: InRepository, ledger: Ledger, neighbours: Neighbour[]): Promise<void> {
  if (inWorktree(place)) await settleWorktree(place, ledger);
  else {
    await charge(place, ledger, neighbours);
    enter(place, ledger, "rest");
  }
  await keepRun(place, ledger);
}

/** After a run that did not complete, so that a later one hides nothing. */
export async function recordChanges(place: Workplace, neighbours: Neighbour[]): Promise<void> {
  if (!inRepository(place)) return;
  const ledger = readLedger(place);
  if (ledger.during === "run") await closeRun(place, ledger, neighbours);
}

/** What the checks write is theirs, not the task's. */
async function checkApart(place: InRepository, ledger: Ledger, shell: Shell): Promise<Trial> {
  // A `verify` may come after a failed setup, or after the worktree was removed.
  const failed = inWorktree(place) && needsSetup(place, ledger) && (await setUp(place, ledger, shell));
  if (failed)
    return {
      checks: place.checks.map((command) => ({ command, status: "not_run", output: failed })),
      problems: [],
    };
  enter(place, ledger, "checks");
  try {
    return await runChecks(place.checks, { ...place, root: rootOf(place) }, shell);
  } finally {
    ledger.byproducts = compose(ledger.byproducts, await passOver(place, ledger));
    enter(place, ledger, "rest");
  }
}

/** Comes after the checks, since they may rewrite a file. A worker may list what it deleted. */
async function inspect(place: Workplace, claimed: string[], changed: FileChange[]) {
  const paths = changed.map(({ path }) => path);
  const found = await fingerprint(place.cwd, [...place.artifacts, ...claimed], paths, place.ignore);
  const named = new Set(place.artifacts.map((path) => artifactName(place.cwd, path)));
  const deleted = (path: string) =>
    changed.some((file) => file.change === "deleted" && holds(path, file.path));
  const artifacts = found.artifacts.filter(
    ({ path, problem }) => problem !== MISSING || named.has(path) || !deleted(path),
  );
  return { artifacts, manifest: found.manifest };
}

async function gatherInRepository(
  place: InRepository,
  { claimed, neighbours, ...occasion }: Reported,
  shell: Shell,
): Promise<Gathered> {
  const ledger = readLedger(place);
  if (!ledger.seen && !place.worktree) ledger.untracked = true;
  setImmediate(loadScanner);
  await closeRun(place, ledger, neighbours);
  const hook = inWorktree(place) ? await runPreCommit(place, ledger, shell) : { refusals: [], remarks: [] };
  const objects = objectsOf(place);
  const changes = await changesOf(place, ledger, objects);
  const changed = fileChanges(place, changes);
  const out_of_scope = outOfScope(
    changed.map(({ path }) => path),
    place,
  );
  const conflicted = (await markedFiles(place, ledger, changes)).map((path) => fromCwd(place, path));
  const uncommitted = ledger.branch ? unfitChanges(ledger).map(({ path }) => fromCwd(place, path)) : [];
  const prepared = editsOfPrepared(ledger).map(({ path }) => fromCwd(place, path));

  // Not beside the checks: when one ends, all that the supervisor has started is stopped as its leftover.
  const diff = await patchOf(place, ledger, changes, objects, { isWhole: true });
  const examined = { ...occasion, isUntracked: ledger.untracked, ledger, changes };
  const answer = await examine(place, examined, shell, () => checkApart(place, ledger, shell));
  answer.remarks.push(...hook.remarks);

  const { artifacts, manifest } = await inspect(place, claimed, changed);
  const evidence: Evidence = {
    ...findingsOf(
      answer,
      { artifacts, checks: hook.refusals, out_of_scope, conflicted, uncommitted, prepared },
      place,
    ),
    changed,
    out_of_scope,
    ...(ledger.overlapped.length ? { overlapped: ledger.overlapped } : {}),
    ...(ledger.branch ? { commit: ledger.branch.tip } : {}),
  };
  return { evidence, manifest, diff, hidden: answer.hidden };
}

/** After a completed run, and for `verify`, where what was changed by hand counts as the task's. */
export async function gather(place: Workplace, reported: Reported, shell: Shell): Promise<Gathered> {
  if (inRepository(place)) return gatherInRepository(place, reported, shell);
  const answer = await examineDirectory(place, reported, shell);
  const { artifacts, manifest } = await inspect(place, reported.claimed, []);
  return {
    evidence: findingsOf(answer, { artifacts, checks: [] }, place),
    manifest,
    diff: "",
    hidden: answer.hidden,
  };
}
