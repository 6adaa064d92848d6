import type { Caller } from "../../core/config/caller.ts";
import { isGroup, kindOf } from "../../core/task/kinds.ts";
import { isOnBoard, latestRun } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import { type TaskView, viewOf } from "../../core/task/view.ts";
import type { Context } from "../context.ts";
import { Gate, type Start } from "../gate/facts.ts";
import { lastActiveOf } from "../jobs/last-active.ts";

/** The way in which the task would begin next, so that `blocked_by` says what that start would meet. */
function nextStartOf(task: Task): Start {
  const { reviewer, supervision } = task.taskyard.busy ?? {};
  if (reviewer && !supervision) return { way: "review", backend: reviewer.backend, anywhere: true };
  const isAtLimit = task.status === "failed" && latestRun(task)?.reason === "usage_limit";
  if (kindOf(task) === "backend" && (task.taskyard.pending || isAtLimit))
    return { way: "backend", anywhere: true };
  return { way: task.taskyard.pending || isOnBoard(task) ? "claim" : "askByItself" };
}

export async function viewsOf(context: Context, caller: Caller, tasks: Task[]): Promise<TaskView[]> {
  const gate = new Gate(context, { startsNothing: true });
  const views = [];
  for (const task of tasks) {
    const start = nextStartOf(task);
    const facts = await gate.facts(task, start);
    const own = viewOf(task, caller, {
      way: start.way,
      facts,
      choreWaitsFor: context.machines.choreWaitsFor(task),
    });
    const view = { ...own, last_active: await lastActiveOf(context, task) };
    const groups = isGroup(task) && (await import("../groups/view.ts"));
    views.push(groups ? await groups.withMembersView(context, task, view, tasks.length === 1) : view);
  }
  return views;
}

export const viewFor = async (context: Context, caller: Caller, task: Task): Promise<TaskView> =>
  (await viewsOf(context, caller, [task]))[0] as TaskView;
