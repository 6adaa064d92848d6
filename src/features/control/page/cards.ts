// Tasks as the page's lists show them.

import { stripVTControlCharacters } from "node:util";
import type { Caller } from "../../../core/config/caller.ts";
import type { Row } from "../../../core/index/rows.ts";
import { totalUsage } from "../../../core/run/usage.ts";
import { openRun } from "../../../core/task/state.ts";
import type { Task } from "../../../core/task/task.ts";
import type { TaskView } from "../../../core/task/view.ts";
import { clip, firstLine } from "../../../core/text.ts";
import type { Context } from "../../../engine/context.ts";
import { lastEvent } from "../../../engine/jobs/run-files.ts";
import { viewsOf } from "../../../engine/replies/views.ts";
import { readableTasks } from "../../../engine/tasks/related.ts";
import type { Listing } from "../../../store/store.ts";
import { phaseOf } from "./phase.ts";

const DAMAGED_SHOWN_MAX = 10;

export interface Card extends TaskView {
  phase: string;
  /** When its latest run ended or began, else when it was submitted. */
  at?: number;
  cost_usd?: number;
  /** What its live run said last. */
  doing?: string;
}

async function doingOf(context: Context, task: Task): Promise<string | undefined> {
  const run = openRun(task);
  const text = run && (await lastEvent(context, task, run.n))?.text;
  return text && clip(firstLine(stripVTControlCharacters(text)), 200);
}

export async function cardsOf(context: Context, caller: Caller, rows: Row[]): Promise<Card[]> {
  const tasks = await readableTasks(context, rows);
  const doings = await Promise.all(tasks.map((task) => doingOf(context, task)));
  const phases = await Promise.all(tasks.map((task) => phaseOf(context, task)));
  return (await viewsOf(context, caller, tasks)).map((view, index) => {
    const { runs = [], created } = rows.find(({ uuid }) => uuid === view.uuid) ?? {};
    const at = runs.at(-1)?.ended ?? runs.at(-1)?.started ?? created;
    return {
      ...view,
      phase: phases[index] ?? view.state,
      at,
      doing: doings[index],
      cost_usd: (
        view.usage ??
        totalUsage(runs.flatMap((run) => [run, ...(run.reviews ?? [])]).map(({ usage }) => usage))
      ).cost_usd,
    };
  });
}

export const damageOf = ({ damaged }: Listing) => ({
  total: damaged.length,
  files: damaged.slice(0, DAMAGED_SHOWN_MAX).map(({ file, error }) => ({ file, error: clip(error, 300) })),
});
