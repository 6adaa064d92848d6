// The repository's pre-commit hook, run on a task's whole change as if that were about to be committed.
import { cpSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { holds } from "../../core/paths.ts";
import type { CheckFact, Remark } from "../../core/verdict/evidence.ts";
import { listed } from "../../core/verdict/judge.ts";
import { branchOf, commitWork } from "../changes/commit.ts";
import { fromCwd } from "../changes/diff.ts";
import { keepRun } from "../changes/runs.ts";
import { isBeyondLink, removeTree } from "../checkout/files.ts";
import { type ScratchCheckout, withScratchCheckout } from "../checkout/scratch.ts";
import { fields } from "../git.ts";
import { enter, type Ledger } from "../ledger.ts";
import { statOf } from "../probe.ts";
import { compareCommits } from "../status.ts";
import type { InWorktree, Shell } from "../workplace.ts";
import { couldNotStart, findHook, type Hook, readHookFile, readyHook, writeHookFile } from "./hooks.ts";

export interface HookFindings {
  /** Its refusal, as a check that failed. */
  refusals: CheckFact[];
  remarks: Remark[];
}

/** The checkout's own index is read by its own git, since a hook may have configured that to run anything. */
async function newlyStaged(checkout: ScratchCheckout, commit: string, shell: Shell): Promise<string[]> {
  const list = writeHookFile(checkout, "HOOK_ADDED", "");
  const command = `git diff-index --cached --name-only --diff-filter=A -z ${commit} -- > .git/HOOK_ADDED`;
  const { status } = await shell.run(
    command,
    checkout.root,
    {},
    { label: "git, to list what the hook added" },
  );
  return status === "passed" ? fields(readHookFile(checkout, list) ?? "") : [];
}

function copyBack(checkout: ScratchCheckout, worktree: string, paths: string[]): void {
  for (const path of paths) {
    const [from, to] = [join(checkout.root, path), join(worktree, path)];
    // The hook ran the work's code, which may have named any path, or put a link on the way to it.
    if (!holds(worktree, to) || holds(join(worktree, ".git"), to)) continue;
    if (isBeyondLink(checkout.root, path) || isBeyondLink(worktree, path)) continue;
    // A submodule is a folder, and stays as it is.
    if (statOf(to)?.isDirectory()) continue;
    removeTree(to);
    mkdirSync(dirname(to), { recursive: true });
    if (statOf(from)) cpSync(from, to, { verbatimSymlinks: true });
  }
}

async function runOnce(place: InWorktree, ledger: Ledger, hook: Hook, shell: Shell) {
  const { tip, baseline } = branchOf(place, ledger);
  const ran = await withScratchCheckout(place, shell, {}, async (checkout) => {
    const failedSetup = await checkout.load(tip, { head: baseline });
    const run = await readyHook(place, checkout, hook, shell);
    if (!run) return undefined;
    if (failedSetup) {
      const fact: CheckFact = { command: "pre-commit hook", status: "not_run", output: "setup failed." };
      return { fact, rewritten: [] };
    }
    const before = await checkout.writeTree();
    const fact = await run();
    // A hook that was stopped may have the work half put aside.
    if (fact.status !== "passed" && fact.status !== "failed") return { fact, rewritten: [] };
    const changes = await compareCommits(place.repository, before, await checkout.writeTree());
    const rewritten = [...changes.map(({ path }) => path), ...(await newlyStaged(checkout, tip, shell))];
    copyBack(checkout, place.worktree.path, rewritten);
    return { fact, rewritten };
  });
  if (ran?.rewritten.length) {
    await commitWork(place, ledger);
    await keepRun(place, ledger);
    enter(place, ledger, "rest");
  }
  return ran;
}

/** Call it once the run is committed. What the hook rewrites becomes part of that commit. */
export async function runPreCommit(place: InWorktree, ledger: Ledger, shell: Shell): Promise<HookFindings> {
  const { tip, baseline } = branchOf(place, ledger);
  const hook = await findHook(place, "pre-commit", baseline);
  if (!hook || !(await compareCommits(place.repository, baseline, tip)).length)
    return { refusals: [], remarks: [] };
  const first = await runOnce(place, ledger, hook, shell);
  if (!first) return { refusals: [], remarks: [] };
  // Many hooks refuse just because they have mended something, and pass the next time.
  const second =
    first.fact.status === "failed" && first.rewritten.length
      ? await runOnce(place, ledger, hook, shell)
      : undefined;
  const { fact } = second ?? first;
  const rewritten = [...new Set([...first.rewritten, ...(second?.rewritten ?? [])])].map((path) =>
    fromCwd(place, path),
  );
  return {
    refusals: fact.status === "failed" || fact.status === "timeout" ? [fact] : [],
    remarks: [
      ...(rewritten.length ? [`The pre-commit hook rewrote ${listed(rewritten)}.`] : []),
      ...(fact.status === "not_run" ? [couldNotStart(fact)] : []),
    ].map((text) => ({ kind: "hook", text })),
  };
}
