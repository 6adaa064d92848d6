// What a record says about landing.
import type { ChoreEnd } from "../task/account.ts";
import { latestRun, stateOf, termsOf, verdictOf } from "../task/state.ts";
import type { Task } from "../task/task.ts";
import { parseTime } from "../time.ts";

const RETRY_MS = { min: 5000, max: 15 * 60_000 };

export const isMerged = (task: Task): boolean => task.taskyard.worktree?.merged === true;

export const isBeingMerged = (task: Task): boolean => task.taskyard.busy?.action === "merge";

/** Accepted, with work that is only on its own branch. */
export const awaitsMerge = (task: Task): boolean =>
  stateOf(task) === "accepted" && task.taskyard.worktree !== undefined && !isMerged(task);

/** Accepted, with nothing left to merge. */
export const isDone = (task: Task): boolean => stateOf(task) === "accepted" && !awaitsMerge(task);

/** A further request to merge it is a repeat. */
export const isMergeAskedOrDone = (task: Task): boolean =>
  isBeingMerged(task) || (isMerged(task) && stateOf(task) === "accepted");

export const landsByItself = (task: Task): boolean =>
  termsOf(task)?.land === true && task.taskyard.worktree !== undefined;

/** Accepted, and its dependents still wait: they start on the branch that has it. */
export const isYetToLand = (task: Task): boolean => landsByItself(task) && !isMerged(task);

/** The commit that landed, else the one that was accepted, else the latest run's. */
export const commitOf = (task: Task): string | undefined =>
  latestRun(task)?.landed ?? verdictOf(task)?.commit ?? latestRun(task)?.commit;

export const isAcceptedDespiteEvidence = (task: Task): boolean =>
  verdictOf(task)?.override === true && latestRun(task)?.evidence?.passed === false;

/** How the last merge of the work that stands accepted went wrong. */
export function failedMerge(task: Task): ChoreEnd | undefined {
  const { last_chore, busy } = task.taskyard;
  if (last_chore?.action !== "merge" || last_chore.ok || busy || isMerged(task)) return undefined;
  const isAboutThisWork = last_chore.at >= (verdictOf(task)?.at ?? "");
  return stateOf(task) === "accepted" && isAboutThisWork ? last_chore : undefined;
}

/** Only then is the worker told of it. A record of the first release names no fault, and only its text tells. */
export const isWorkersFault = ({
  fault,
  code,
  error = "",
}: Pick<ChoreEnd, "fault" | "code" | "error">): boolean =>
  fault ? fault === "work" || fault === "message" : code !== "blocked" && !error.includes("would overwrite");

/** Its landing failed for a cause that may pass, such as the user's files or a red base. */
export function mayLandLater(task: Task): boolean {
  const failure = landsByItself(task) ? failedMerge(task) : undefined;
  return failure !== undefined && !isWorkersFault(failure) && failure.fault !== "cancelled";
}

/** For a dispatcher that keeps going: the longer a landing has been held up, the longer it waits between tries. */
export function isDueAgain(task: Task, now: number): boolean {
  const [accepted = 0, failed = 0] = [verdictOf(task)?.at, failedMerge(task)?.at].map(parseTime);
  return now - failed >= Math.min(Math.max(failed - accepted, RETRY_MS.min), RETRY_MS.max);
}

/** Tasks with the same one land on the same branch. */
export const branchKeyOf = ({ taskyard: { input, repository, worktree } }: Task): string =>
  `${input?.repo ?? repository}\0${worktree?.base}`;

export const sameBranchAs =
  (task: Task) =>
  (other: Task): boolean =>
    branchKeyOf(other) === branchKeyOf(task);

/** The failure as whoever asked for the merge reads it. The record keeps no advice, since a worker may be shown it. */
export function withAdvice({ fault, notices = [], error: cause = "" }: ChoreEnd): string {
  const error = [cause, ...notices].join("\n");
  const advice = {
    work: "Use `continue` to have the worker mend that.",
    message: "Merge again with `message`.",
  };
  return fault === "work" || fault === "message" ? `${error}\n${advice[fault]}` : error;
}
