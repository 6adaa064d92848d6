// Lands accepted work on one branch, and finds out what has landed there.

import { type BatchEnding, type MergeFailure, NOTHING_LANDED } from "../../core/landing/ending.ts";
import { messageOf } from "../../core/refusal.ts";
import { readCommit } from "../changes/history.ts";
import { type Landed, readReceipts } from "../changes/landed.ts";
import { tipOf } from "../git.ts";
import { fetchMissing, push } from "../remote.ts";
import type { Shell } from "../workplace.ts";
import { inTurn } from "../worktree.ts";
import { Batch } from "./batch.ts";
import { blocked, type Candidate, type Landable } from "./candidate.ts";
import { compareWithBranch, gatherMaterials, worksOf } from "./materials.ts";
import { mergeName, settleMove } from "./move-branch.ts";
import { buildStack } from "./stack.ts";
import { pointBranchesAtLanded } from "./task-branches.ts";

/** How long a reader that tidies up after a killed merge waits for the branch's turn. */
const TIDY_WAIT_MS = 200;

/** A clone may be new, or may never have seen the work. */
export async function fetchWorks(candidates: Candidate[]): Promise<void> {
  const commits = worksOf(candidates).map(({ commit }) => commit);
  if (candidates[0]) await fetchMissing(candidates[0].work.place, commits);
}

/** Safe to repeat: nothing lands twice. A candidate that has neither landed nor failed was stopped. */
export async function merge(candidates: Candidate[], shell: Shell): Promise<BatchEnding> {
  const place = candidates[0]?.work.place;
  if (!place) return NOTHING_LANDED;
  const { repository, worktree } = place;
  const batch = new Batch(place, candidates, shell);
  const work = async () => {
    await settleMove(repository, worktree.base);
    await batch.run();
  };
  const trouble = await fetchWorks(candidates)
    .then(() => inTurn(repository, mergeName(worktree.base), work, shell.stopping))
    .then(
      () => undefined,
      (error) => (shell.stopping?.aborted ? undefined : blocked(messageOf(error))),
    );
  const own = worksOf(candidates).filter((one) => one.place.worktree.base === worktree.base);
  const moveBranches = async () => {
    for (const moved of await pointBranchesAtLanded(repository, own, batch.landed)) await push(moved);
  };
  await moveBranches().catch((error) =>
    batch.notices.push(`The task's branch could not be moved to the commit that landed: ${messageOf(error)}`),
  );
  const failures = candidates.flatMap((candidate) => {
    const failure = batch.landed.has(candidate.work.commit)
      ? undefined
      : (batch.failures.get(candidate) ?? trouble);
    return failure ? [[candidate.key, failure] as const] : [];
  });
  return {
    landed: Object.fromEntries(batch.landed),
    failures: Object.fromEntries(failures),
    notices: batch.notices,
  };
}

/** After a merge was killed: puts the user's checkout in order, and says which of the works had landed. */
export async function tidyUp(works: Landable[]): Promise<BatchEnding["landed"]> {
  const place = works[0]?.place;
  if (!place) return {};
  const { repository, worktree } = place;
  const waited = AbortSignal.timeout(TIDY_WAIT_MS);
  // A merge that has the turn has done this already.
  await inTurn(
    repository,
    mergeName(worktree.base),
    () => settleMove(repository, worktree.base),
    waited,
  ).catch((error) => {
    if (error !== waited.reason) throw error;
  });
  const tip = await tipOf(repository, worktree.base);
  const origins = works.map(({ commit }) => commit);
  const landed: Landed = tip ? await readReceipts(repository, origins, tip) : new Map();
  await pointBranchesAtLanded(repository, works, landed);
  return Object.fromEntries(landed);
}

/** What the base holds of a task's work and its dependencies', in whichever way that came there. */
export async function recognise(candidate: Candidate): Promise<BatchEnding["landed"]> {
  const { repository, worktree } = candidate.work.place;
  const tip = await tipOf(repository, worktree.base);
  return tip ? Object.fromEntries((await compareWithBranch(repository, [candidate], tip)).landed) : {};
}

/** The commits that a merge would land on `tip`, made and not checked: for a pull request. */
export async function stackFor(
  candidate: Candidate,
  tip: string,
  shell: Shell,
): Promise<{ commit: string } | MergeFailure> {
  const materials = await gatherMaterials(candidate.work.place, [candidate], tip, shell);
  const { top, refused } = await buildStack(materials, [candidate], await readCommit(materials.root, tip));
  return refused.get(candidate) ?? { commit: top.commit };
}
