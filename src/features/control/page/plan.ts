// A plan as its page shows it: how far it is, its graph, its merge queue and its report.

import type { Caller } from "../../../core/config/caller.ts";
import { awaitsMerge, failedMerge, isBeingMerged } from "../../../core/landing/state.ts";
import { hasLanded, isPlan } from "../../../core/plan/group.ts";
import { causeOf, costsOf, type ReportedTask } from "../../../core/plan/report.ts";
import type { Placed, Standing } from "../../../core/plan/standing.ts";
import { ownMembers } from "../../../core/plan/standing.ts";
import { invalid } from "../../../core/refusal.ts";
import { idOf, openQuestion, stateOf, verdictOf } from "../../../core/task/state.ts";
import type { Task } from "../../../core/task/task.ts";
import { clip } from "../../../core/text.ts";
import type { Context } from "../../../engine/context.ts";
import { gatherReport } from "../../../engine/groups/report.ts";
import { surveyOf } from "../../../engine/groups/survey.ts";
import { graphFrom } from "./pictures.ts";

const AS_TEXT = { plain: (text: string) => clip(text.trim(), 400), code: (text: string) => text };

/** The state, or a word that says more where the plan's other tasks or its branch decide. */
function phaseIn({ task, standing }: Placed): string {
  const state = stateOf(task);
  if (hasLanded(task)) return "merged";
  if (isBeingMerged(task)) return "merging";
  if (failedMerge(task)) return "merge-failed";
  if (openQuestion(task)) return "asking";
  if (standing === "held" || standing === "stranded") return standing;
  if (state === "accepted" && standing !== "done") return "unmerged";
  if (state !== "approved") return state;
  return standing === "needy" ? "ready" : "queued";
}

/** What is accepted and not yet on the branch, in the order in which it is taken. */
function mergeQueueOf(all: Placed[]) {
  const acceptedAt = ({ task }: Placed) => verdictOf(task)?.at ?? "";
  return all
    .filter(({ task }) => awaitsMerge(task))
    .sort((a, b) => acceptedAt(a).localeCompare(acceptedAt(b)))
    .map((placed) => {
      const { summary, taskyard } = placed.task;
      const isWaiting = isBeingMerged(placed.task) && !taskyard.busy?.supervision;
      const error = failedMerge(placed.task)?.error;
      return {
        id: idOf(placed.task),
        summary,
        phase: isWaiting ? "queued" : phaseIn(placed),
        error: error && clip(error, 400),
      };
    });
}

function entryOf(reported: ReportedTask, phase: string | undefined) {
  const { view, standing, evidence, verdict, unfinished } = reported;
  const isStuck = standing === "needy" || standing === "held" || standing === "stranded";
  return {
    view,
    standing,
    phase: phase ?? view.state,
    cause: isStuck ? causeOf(reported, AS_TEXT).trim() : undefined,
    unfinished,
    verdict: verdict && { by: verdict.by, override: verdict.override },
    files: evidence?.changed?.length,
    passed: evidence?.checks.filter(({ status }) => status === "passed").map(({ command }) => command),
  };
}

export async function planOf(context: Context, caller: Caller, plan: Task) {
  if (!isPlan(plan)) throw invalid(`${idOf(plan)} is a task and no plan.`);
  const all = await surveyOf(context, plan);
  const own = ownMembers(plan, all);
  const phases = new Map(all.map((placed) => [placed.task.id, phaseIn(placed)]));
  const progress: Partial<Record<Standing, number>> = {};
  for (const { standing } of own) progress[standing] = (progress[standing] ?? 0) + 1;
  const report = await gatherReport(context, caller, { plan: plan.id });
  return {
    progress,
    graph: await graphFrom(
      context,
      own.map(({ task }) => task),
      own.length,
      (task) => phases.get(task.id) ?? stateOf(task),
    ),
    merge_queue: mergeQueueOf(all),
    report: report.tasks.map((one) => entryOf(one, phases.get(one.view.uuid))),
    costs: costsOf(report),
  };
}
export type Plan = Awaited<ReturnType<typeof planOf>>;
