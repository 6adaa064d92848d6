// Completes the view of a plan, or of a task with attempts, from its members.

import { failedMerge } from "../../core/landing/state.ts";
import { hasAttempts, hasLanded, isStopped, isWorking } from "../../core/plan/group.ts";
import { overspendingOf, stopOf } from "../../core/plan/holds.ts";
import { spentBy } from "../../core/plan/marks.ts";
import { mergeAdvice } from "../../core/plan/merge.ts";
import { type AttemptView, groupView, runsMs, sizeOfPatch } from "../../core/plan/view.ts";
import { reviewView } from "../../core/review/reviews.ts";
import { evidenceOf } from "../../core/task/actions.ts";
import { idOf, latestRun, runNumber, stateOf, termsOf, verdictOf } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import type { TaskView } from "../../core/task/view.ts";
import { clip } from "../../core/text.ts";
import { evidenceWord, standingDoubts } from "../../core/verdict/doubts.ts";
import type { Context } from "../context.ts";
import { factsOfGroup } from "../gate/group-facts.ts";
import { readEvidence, runFile } from "../jobs/run-files.ts";
import { branchOf, digestOfTip } from "./branch.ts";
import { surveyOf } from "./survey.ts";

async function attemptView(context: Context, task: Task): Promise<AttemptView> {
  const run = latestRun(task);
  const gist = evidenceOf(task);
  const changed =
    run?.evidence && (await readEvidence(context, task, run.n).catch(() => undefined))?.evidence.changed;
  const patch = changed && (await context.store.files.read(task.id, runFile(run.n, "diff")));
  const doubts = [...new Set(standingDoubts(gist).map(({ kind }) => kind))];
  const ms = runsMs(task, await context.store.now()).reduce((sum, one) => sum + one, 0);
  return {
    id: idOf(task),
    backend: termsOf(task)?.backend,
    model: run?.model?.slice(0, 100),
    state: hasLanded(task) ? "merged" : stateOf(task),
    run: runNumber(task),
    reason: run?.reason,
    evidence: gist && evidenceWord(gist),
    doubts: doubts.length > 0 ? doubts : undefined,
    review: reviewView(task)?.verdict,
    diff: changed && { files: changed.length, ...sizeOfPatch(patch?.toString() ?? "") },
    usage: spentBy(task),
    time_s: Math.round(ms / 100) / 10,
  };
}

/** A plan has no evidence of its own: it sums up that of the tasks on its branch, and names the branch's tip. */
async function branchView(context: Context, plan: Task, members: Task[]): Promise<Partial<TaskView>> {
  const merged = plan.taskyard.worktree?.merged ? verdictOf(plan)?.commit : undefined;
  const tip = merged ?? (await branchOf(context, plan).catch(() => undefined))?.tip;
  const gists = members.filter(({ taskyard }) => taskyard.worktree?.merged).map(evidenceOf);
  const checked = gists.length > 0 && gists.every((gist) => gist?.passed && gist.checked !== false);
  return {
    commit: tip,
    evidence: tip ? { passed: true, problems: [], checked, digest: digestOfTip(tip) } : undefined,
  };
}

/** The merge of the task that resolved a plan's conflicts stands for the plan's own. */
function resolversWaits({ machines }: Context, members: Task[]): string[] {
  return members.flatMap((task) => {
    const { member, busy } = task.taskyard;
    const waitsFor = member?.resolves && busy && !busy.supervision && machines.choreWaitsFor(task);
    return waitsFor ? [`${idOf(task)}: ${waitsFor}`] : [];
  });
}

/** `isAlone`: the reply is about this one, and worth a look at its branch or its attempts' files. */
export async function withMembersView(
  context: Context,
  group: Task,
  view: TaskView,
  isAlone: boolean,
): Promise<TaskView> {
  const all = await surveyOf(context, group);
  const members = all.map(({ task }) => task);
  const facts = await factsOfGroup(context, idOf(group));
  const isOpen = all.some(({ standing }) => standing !== "done" && standing !== "discarded");
  const holds = isOpen ? [stopOf(facts), overspendingOf(facts)] : [];
  const common: TaskView = {
    ...view,
    ...groupView(group, all),
    target_agent: undefined,
    detail:
      view.fault === "work"
        ? `${clip(failedMerge(group)?.error ?? "", 500)} ${mergeAdvice(group)}`
        : view.detail,
    cwd: group.taskyard.input?.repo ? undefined : group.taskyard.input?.cwd,
    cancel_requested: view.cancel_requested || (isStopped(group) && members.some(isWorking)),
    blocked_by: [
      ...view.blocked_by,
      ...holds.flatMap((hold) => hold?.labels ?? []),
      ...resolversWaits(context, members),
    ],
  };
  if (!hasAttempts(group))
    return isAlone ? { ...common, ...(await branchView(context, group, members)) } : common;
  const attempts = isAlone ? await Promise.all(members.map((task) => attemptView(context, task))) : undefined;
  return { ...common, merged: hasLanded(group), attempts };
}
