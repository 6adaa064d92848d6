// What the live view says of a plan: a line for each task, and one for the whole.

import { count, dollars, plural } from "../../../core/figures.ts";
import { isPlan } from "../../../core/plan/group.ts";
import { spentBy } from "../../../core/plan/marks.ts";
import { isFinished, ownMembers, type Placed, type Standing } from "../../../core/plan/standing.ts";
import { tokensOf, totalUsage } from "../../../core/run/usage.ts";
import { type Usage, usageSchema } from "../../../core/task/account.ts";
import { evidenceOf } from "../../../core/task/actions.ts";
import { idOf, latestRun, openRun, stateOf, termsOf } from "../../../core/task/state.ts";
import type { Task } from "../../../core/task/task.ts";
import { firstLine } from "../../../core/text.ts";
import { parseTime } from "../../../core/time.ts";
import { evidenceWord } from "../../../core/verdict/doubts.ts";
import type { Context } from "../../../engine/context.ts";
import type { Sight } from "../../../engine/groups/watch.ts";
import { readEvents } from "../../../engine/jobs/run-files.ts";

export interface TaskLine {
  id: string;
  standing: Standing;
  /** It changes only with the record, so a pipe gets it once. */
  status: string;
  /** Of an open run: when it began, and its latest words. */
  since?: number;
  doing?: string;
  cost?: number;
}

export interface Progress {
  id: string;
  summary: string;
  tasks: TaskLine[];
}

function needOf(task: Task): string {
  const state = stateOf(task);
  const { reason, unfinished } = latestRun(task) ?? {};
  const evidence = state === "completed" && evidenceOf(task);
  const facts = [
    state === "in-progress" ? "a question" : state === "accepted" ? "accepted, not landed" : state,
    reason,
    unfinished && `${unfinished} unfinished`,
    evidence && `evidence ${evidenceWord(evidence)}`,
  ];
  return `needs you: ${facts.filter(Boolean).join(", ")}`;
}

function statusOf({ task, standing, behind }: Placed): string {
  const run = openRun(task);
  const { busy, worktree } = task.taskyard;
  if (standing === "needy") return needOf(task);
  if (standing === "done") return worktree ? "landed" : "accepted";
  if (standing === "working")
    return run ? `run ${run.n} on ${run.worker ?? run.backend}` : `${busy?.action} going on`;
  return behind.length > 0 ? `${standing} behind ${behind.join(", ")}` : standing;
}

function summaryOf({ group, all }: Sight, usage: Usage): string {
  const own = ownMembers(group, all);
  const number = (...standings: Standing[]) =>
    own.filter(({ standing }) => standings.includes(standing)).length;
  const budget = termsOf(group)?.max_cost_usd;
  return [
    isPlan(group)
      ? `${count(own.filter(isFinished).length)} of ${count(own.length)} done`
      : plural(own.length, "attempt"),
    number("working") && `${number("working")} at work`,
    number("needy") && `${number("needy")} for you`,
    usage.cost_usd !== undefined && `${dollars(usage.cost_usd)}${budget ? ` of ${dollars(budget)}` : ""}`,
    usage.cost_usd === undefined && tokensOf(usage) && plural(tokensOf(usage), "token"),
  ]
    .filter(Boolean)
    .join(", ");
}

interface Live {
  run: number;
  offset: number;
  doing?: string;
  usage?: Usage;
}

/** Each call reads only the events that are new. A run's cost is on its record once it ends, and in those until then. */
export function progressReader(context: Context): (sight: Sight) => Promise<Progress> {
  const lives = new Map<string, Live>();

  async function liveOf(task: Task, run: number): Promise<Live> {
    const known = lives.get(task.id);
    const live = known?.run === run ? known : { run, offset: 0 };
    lives.set(task.id, live);
    for (const { event, end } of await readEvents(context, task, run, live.offset)) {
      live.offset = end;
      if (event.type === "usage") live.usage = { ...live.usage, ...usageSchema.safeParse(event).data };
      else if (event.text) live.doing = firstLine(event.text);
    }
    return live;
  }

  return async (sight) => {
    const tasks: TaskLine[] = [];
    const usages: Usage[] = [];
    for (const placed of sight.all) {
      const { task, standing } = placed;
      if (task.taskyard.group) continue;
      const run = openRun(task);
      const live = run && (await liveOf(task, run.n));
      const usage = totalUsage([spentBy(task), live?.usage]);
      usages.push(usage);
      const since = parseTime(run?.started_at);
      tasks.push({
        id: idOf(task),
        standing,
        status: statusOf(placed),
        since,
        doing: live?.doing,
        cost: usage.cost_usd,
      });
    }
    return { id: idOf(sight.group), summary: summaryOf(sight, totalUsage(usages)), tasks };
  };
}
