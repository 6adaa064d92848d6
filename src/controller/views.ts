import type { Caller } from "../core/caller.ts";
import { backendWait, type Load, obstaclesOf } from "../core/gate.ts";
import { backendOf, idOf, isOnBoard, latestRun } from "../core/state.ts";
import type { Task } from "../core/task.ts";
import { type TaskView, viewOf } from "../core/view.ts";
import type { Context } from "./context.ts";
import { currentLoad, dependenciesOf, rivalOf, waitsForReview } from "./facts.ts";

/** Why a run that may start does not start now. */
async function waitsOf(context: Context, task: Task, load: () => Promise<Load>): Promise<string[]> {
  const backend = backendOf(task);
  const { pending } = task.taskyard;
  const isLimited = task.status === "failed" && latestRun(task)?.reason === "usage_limit";
  const isWaiting = pending !== undefined || isOnBoard(task);
  if (!isWaiting && !isLimited) return [];
  const relevant = isWaiting ? await load() : { ...(await load()), running: [] };
  const rival = isWaiting && (await rivalOf(context, task));
  return [
    backend && backendWait(backend, relevant, context.config()),
    rival && `scope_conflict with ${idOf(rival)}`,
    isWaiting && (await waitsForReview(context, task)) && "max_unreviewed",
  ].filter((wait) => typeof wait === "string");
}

export async function viewsOf(context: Context, caller: Caller, tasks: Task[]): Promise<TaskView[]> {
  let loading: Promise<Load> | undefined;
  const load = () => {
    loading ??= currentLoad(context);
    return loading;
  };
  const views = [];
  for (const task of tasks) {
    const isYetToRun = task.taskyard.input && ["pending-approval", "approved"].includes(task.status);
    const obstacles = isYetToRun ? obstaclesOf(task, await dependenciesOf(context, task)) : [];
    views.push(viewOf(task, caller, obstacles, await waitsOf(context, task, load)));
  }
  return views;
}

export const viewFor = async (context: Context, caller: Caller, task: Task): Promise<TaskView> =>
  (await viewsOf(context, caller, [task]))[0] as TaskView;
