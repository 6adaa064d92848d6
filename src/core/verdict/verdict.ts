import { Refusal } from "../refusal.ts";
import type { Gist, Verdict } from "../task/account.ts";
import { noted, type Step } from "../task/history.ts";
import { idOf, latestRun, runNumber } from "../task/state.ts";
import { type Task, withAccount } from "../task/task.ts";
import { clip, few } from "../text.ts";
import { iso } from "../time.ts";
import type { ArtifactFact, Evidence } from "./evidence.ts";
import { listed } from "./judge.ts";

/** The record keeps the gist of the evidence; all of it lies beside the record. */
export const gistOf = ({ passed, problems, digest, checked, doubts }: Evidence): Gist => ({
  passed,
  problems: few(problems, 5).map((problem) => clip(problem, 200)),
  digest,
  checked,
  doubts: doubts?.map((doubt) => ({ ...doubt, text: clip(doubt.text, 400) })),
});

function judged(
  task: Task,
  verdict: Pick<Verdict, "kind" | "artifacts" | "commit" | "doubts" | "differed">,
  step: Step,
  now: number,
): Task {
  const run = runNumber(task);
  const made = {
    ...verdict,
    run,
    by: step.actor,
    at: iso(now),
    entry: task.history.length,
    override: step.override,
  };
  const action = verdict.kind === "accepted" ? "accept" : "discard";
  const entry = { ...step, note: step.note || `Run ${run} ${verdict.kind}`, action, run };
  return noted(withAccount(task, { verdicts: [...(task.taskyard.verdicts ?? []), made] }), entry, now);
}

/** How the files that an override accepts differ from the evidence, and in a worktree the commit that holds them. */
export interface Amendment {
  differed?: string[];
  commit?: string;
}

export function accept(
  task: Task,
  facts: ArtifactFact[],
  step: Step,
  now: number,
  amended: Amendment = {},
): Task {
  const artifacts = facts.flatMap(({ path, size = 0, sha256 }) => (sha256 ? [{ path, size, sha256 }] : []));
  const { commit, evidence } = latestRun(task) ?? {};
  const doubts = evidence?.doubts?.length ? evidence.doubts : undefined;
  const differed = amended.differed?.length ? few(amended.differed, 100) : undefined;
  return judged(
    task,
    { kind: "accepted", artifacts, commit: amended.commit ?? commit, doubts, differed },
    step,
    now,
  );
}

export const discard = (task: Task, step: Step, now: number): Task =>
  judged(task, { kind: "discarded" }, step, now);

const OVERRIDE = "or accept with override and a note.";

export const evidenceFailed = (task: Task, problems: string[]): Refusal =>
  new Refusal(
    "evidence_failed",
    `The evidence for run ${runNumber(task)} of ${idOf(task)} failed: ${problems.join("; ")} ` +
      `Continue it to send that back, mend it and verify, ${OVERRIDE}`,
  );

export const changedSinceEvidence = (task: Task, paths: string[]): Refusal =>
  new Refusal(
    "artifacts_changed",
    `Files changed after the evidence for ${idOf(task)} was gathered: ${listed(paths)}. Call verify, ${OVERRIDE}`,
  );

export const changedSinceAccepted = (task: Task, paths: string[]): Refusal =>
  new Refusal(
    "artifacts_changed",
    `Accepted files that ${idOf(task)} depends on have changed: ${listed(paths)}. Restore them, or ask again with override.`,
  );
