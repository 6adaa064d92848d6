// What follows a run by itself. Nothing does unless the task says so.

import { steersForLatestRun } from "../live/steering.ts";
import { changesAskedFor, hasRoundsLeft, isReviewDue, reviewsPermitAcceptance } from "../review/reviews.ts";
import type { Run } from "../task/account.ts";
import { hasFallback, latestRun, stateOf, termsOf } from "../task/state.ts";
import { isTerminal, type Task } from "../task/task.ts";
import { standingDoubts } from "../verdict/doubts.ts";
import { type Evidence, showsWork } from "../verdict/evidence.ts";
import { isBackendAtFault } from "./fallback.ts";
import { wouldRecur } from "./reasons.ts";
import { mayRunByItself } from "./runs.ts";

/** Checks that were never reached are the fault of the one that timed out before them. */
const couldAllRun = ({ checks, interrupted }: Evidence) =>
  !interrupted &&
  checks.find(({ status }) => status === "not_run" || status === "timeout")?.status !== "not_run";

/** The worker was sent back to a check that was red before the task, and found nothing to change. */
const isRetryFutile = ({ cause }: Run, { checks, unchanged }: Evidence) =>
  cause === "retry" && unchanged && checks.some(({ already_red }) => already_red);

export function nextStepOf(
  task: Task,
  evidence: Evidence | undefined,
): "accept" | "retry" | "resume" | "fallback" | "steer" | "review" | "mend" | undefined {
  const terms = termsOf(task);
  const run = latestRun(task);
  if (!terms || !run || task.taskyard.cancel || run.kind === "attach") return undefined;
  const state = stateOf(task);
  const mayRunAgain = !run.closed_by && mayRunByItself(task);
  if (state === "failed" && mayRunAgain && hasFallback(task) && isBackendAtFault(run)) return "fallback";
  if (steersForLatestRun(task).length > 0) {
    const hasEnded = state === "completed" || state === "failed" || run.reason === "steered";
    return hasEnded && mayRunAgain && isTerminal(state) ? "steer" : undefined;
  }
  if (run.unfinished) return undefined;
  if (state === "completed" && evidence?.passed) {
    if (isReviewDue(task)) return "review";
    if (changesAskedFor(task)?.automatic && hasRoundsLeft(task) && mayRunAgain) return "mend";
    if (!reviewsPermitAcceptance(task)) return undefined;
    const isBeyondDoubt =
      showsWork(evidence) && !task.taskyard.steers && standingDoubts(evidence).length === 0;
    return terms.accept === "checks" && isBeyondDoubt ? "accept" : undefined;
  }
  if (!mayRunAgain) return undefined;
  if (state === "failed" && run.reason === "usage_limit" && terms.workflow_mode === "auto") return "resume";
  const isWorkAtFault =
    state === "failed"
      ? !wouldRecur(run.reason)
      : state === "completed" && evidence && couldAllRun(evidence) && !isRetryFutile(run, evidence);
  const retriesSpent = task.taskyard.runs.filter(({ cause }) => cause === "retry").length;
  return isWorkAtFault && retriesSpent < terms.retries ? "retry" : undefined;
}
