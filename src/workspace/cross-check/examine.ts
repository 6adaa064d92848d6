// All that is run and read to judge a task's work: the checks, the cross-check, and the change itself.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { changeRemarks, ruleDoubts } from "../../core/cross-check/change-notes.ts";
import {
  type Answer,
  crossCheck,
  maskedFailures,
  type Question,
} from "../../core/cross-check/cross-check.ts";
import { mayMask, whyUnawaited } from "../../core/cross-check/masking.ts";
import { type Split, splitWork, type Work } from "../../core/cross-check/old-tests.ts";
import { type CheckResult, outputShowsFailure, type Trial } from "../../core/cross-check/trial.ts";
import { relative } from "../../core/paths.ts";
import type { Doubt } from "../../core/verdict/evidence.ts";
import { system } from "../../platform/system.ts";
import { fromCwd } from "../changes/diff.ts";
import { gitDirectories } from "../git-files.ts";
import type { Ledger } from "../ledger.ts";
import type { Change } from "../status.ts";
import { type InRepository, inWorktree, rootOf, type Shell, type Workplace } from "../workplace.ts";
import { benchWithoutGit, withBench } from "./bench.ts";
import { hasSetup } from "./clean.ts";
import { Contents, workStateOf } from "./contents.ts";
import { outsideFindings } from "./outside.ts";
import { scanChange } from "./scan.ts";
import { changedHooks, unseenTests } from "./unseen.ts";
import { readPlain, workOf } from "./work.ts";

const ACTS_ON_SETUP = /(^|\/)(package\.json|\.npmrc|\.yarn|\.pnpmfile|patches\/|.*makefile$)/i;

export interface Occasion {
  /** A `verify`, which takes no earlier pass. */
  isFresh?: boolean;
  /** What the worker's tools were asked, over all runs. */
  toolCalls?: string[];
  /** Git could not note the directory's state before the work. */
  isUntracked?: boolean;
}

function shellKnowsBoth(): boolean {
  const [program = "", ...args] = system.shell("false &>/dev/null; echo $?");
  return execFileSync(program, args, { encoding: "utf8" }).trim() !== "0";
}

/** `scripts` are those that the checks lead to, which run unwatched. */
function withMasked(answer: Answer, scripts: string[]): Answer {
  const isInScript = (check: CheckResult) =>
    outputShowsFailure(check) && scripts.some((text) => text !== check.command && mayMask(text));
  const doubts = maskedFailures(
    answer.today.checks,
    (check) =>
      whyUnawaited(check.command, shellKnowsBoth) ??
      (isInScript(check)
        ? "its output tells of failed tests, and a script that it runs can lose their status"
        : undefined),
  );
  return { ...answer, doubts: [...answer.doubts, ...doubts] };
}

const hasAnyCheck = ({ checks, hidden_checks = [] }: Workplace) => checks.length + hidden_checks.length > 0;

const asked = (place: Workplace): Question => ({
  hasChecks: place.checks.length > 0,
  hasHiddenChecks: Boolean(place.hidden_checks?.length),
  crossCheck: place.cross_check !== false && hasAnyCheck(place),
  failFirst: place.fail_first === true,
  startsClean: false,
  lacksArtifact: false,
  hasChanges: true,
  tests: [],
  unseen: [],
});

const untracked = (place: Workplace, isUntracked = false): Doubt[] =>
  isUntracked && asked(place).crossCheck
    ? [
        {
          kind: "not_reproduced",
          text: "The cross-check could not be run: git could not tell what the worker changed. Read the tests yourself.",
        },
      ]
    : [];

export async function examineDirectory(
  place: Workplace,
  { isUntracked }: Occasion,
  shell: Shell,
): Promise<Answer> {
  const bench = benchWithoutGit(place, shell);
  const answer = withMasked(await crossCheck(bench, { ...asked(place), crossCheck: false }), []);
  return { ...answer, doubts: [...untracked(place, isUntracked), ...answer.doubts] };
}

async function splitOf(place: InRepository, work: Work): Promise<Split | undefined> {
  const commands = [...place.checks, ...(place.worktree?.setup ?? [])];
  if (!hasAnyCheck(place)) return undefined;
  const root = rootOf(place);
  return splitWork(work, {
    dir: relative(root, place.cwd) || ".",
    commands: commands.map((command) =>
      command.includes(root) ? command.replaceAll(root, relative(place.cwd, root) || ".") : command,
    ),
    hiddenChecks: place.hidden_checks,
    artifacts: place.artifacts.map((path) => relative(root, resolve(place.cwd, path)) || "."),
    tests: place.tests ?? [],
  });
}

/** An install script or a patch of the worker's must not reach the old tests through a result of `setup` that is reused. */
function withSetupInputs(place: InRepository, split: Split | undefined): InRepository {
  const acting =
    split?.tests.filter(
      ({ path, role }) => role === "runner" && (split.reach.scripts.has(path) || ACTS_ON_SETUP.test(path)),
    ) ?? [];
  return place.setup_inputs?.length
    ? { ...place, setup_inputs: [...place.setup_inputs, ...acting.map(({ path }) => path)] }
    : place;
}

function hooksPathOf({ repository }: InRepository): string | undefined {
  const config = readPlain(gitDirectories(repository).common, "config")?.toString() ?? "";
  const path = /^\s*hookspath\s*=\s*"?([^"\r\n]+)/im.exec(config)?.[1];
  return path && relative(repository, resolve(repository, path.trim()));
}

/** `checkOwn` runs the checks in the worker's directory. */
export async function examine(
  place: InRepository,
  { ledger, changes, isFresh, isUntracked, toolCalls = [] }: Occasion & { ledger: Ledger; changes: Change[] },
  shell: Shell,
  checkOwn: () => Promise<Trial>,
): Promise<Answer> {
  const state = workStateOf(place, ledger, changes);
  const work = workOf(place, state.changes, ledger.branch?.baseline ?? state.commit);
  const nameOf = (path: string) => fromCwd(place, path);
  const question = asked(place);

  // The files are read first, since a check may rewrite them.
  const split = await splitOf(place, work);
  const looksForUnseen = split && question.crossCheck && !hasSetup(place);
  const [{ planted, hidden }, scanned, outside, rules, remarks] = await Promise.all([
    looksForUnseen ? unseenTests(place, split.reach) : { planted: [], hidden: [] },
    scanChange(rootOf(place), work, nameOf),
    inWorktree(place) ? outsideFindings(place, state.changes, toolCalls) : { doubts: [], remarks: [] },
    ruleDoubts(work, hooksPathOf(place), changedHooks(place), nameOf),
    changeRemarks(work, split, nameOf),
  ]);

  const contents = new Contents(place, state, split?.tests ?? [], planted);
  const facts = {
    startsClean: hasSetup(place),
    lacksArtifact: place.artifacts.some((path) => !existsSync(resolve(place.cwd, path))),
    hasChanges: state.changes.length > 0,
    tests: split?.tests.map((test) => ({ ...test, path: nameOf(test.path) })) ?? [],
    unseen: [...planted, ...hidden, ...state.astray].map(nameOf),
  };
  const answer = await withBench(
    withSetupInputs(place, split),
    shell,
    { contents, isFresh, checkOwn },
    (bench) => crossCheck(bench, { ...question, ...facts }),
  );
  const { doubts, ...rest } = withMasked(answer, split?.reach.texts ?? []);
  return {
    ...rest,
    doubts: [...untracked(place, isUntracked), ...doubts, ...rules, ...outside.doubts, ...scanned.doubts],
    remarks: [...answer.remarks, ...remarks, ...scanned.remarks, ...outside.remarks],
  };
}
