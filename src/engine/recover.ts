// Brings a record up to date with what has really happened. Whoever reads a task does this first, so the
// account stays true whichever process died.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { collect } from "../core/collect.ts";
import { loseContact, regainContact, runAwaitingOutcome } from "../core/gate/machines.ts";
import { parseRunning, tags, timeKey } from "../core/index/marks.ts";
import { NOTHING_LANDED } from "../core/landing/ending.ts";
import { endMerge, loseMerge } from "../core/landing/merges.ts";
import { isMerged, sameBranchAs } from "../core/landing/state.ts";
import { closeCancelledClaim, isStopWanted } from "../core/run/cancel.ts";
import { type ChoreEnding, interruptedChore } from "../core/run/chores.ts";
import { closeClaim, expireLease, verifyIfDue } from "../core/run/claims.ts";
import { outcomeOfLostSupervisor } from "../core/run/outcome.ts";
import { type Ending, withQuiet } from "../core/run/runs.ts";
import type { Chore } from "../core/task/account.ts";
import { SYSTEM } from "../core/task/actors.ts";
import { idOf, openRun, stateOf } from "../core/task/state.ts";
import type { Task } from "../core/task/task.ts";
import { readJson } from "../platform/durable.ts";
import { markedProcesses } from "../platform/processes.ts";
import { stopAll } from "../platform/stop.ts";
import { FILES, type QuietFile, type SeenFile } from "../supervisor/folder.ts";
import { askForDependents } from "./auto-start.ts";
import type { Context } from "./context.ts";
import { followGroups } from "./groups/follow.ts";
import { taskFolder } from "./home/home.ts";
import { askToStop, choreFolderOf, isSupervised, markOf, runFolderOf } from "./jobs/job-places.ts";
import { postToSupervisor, withNewsOf } from "./live/exchange.ts";
import { isAmong, machinesInContact } from "./machines/presence.ts";
import { settleChore, settleRun } from "./settle.ts";
import { writeTask } from "./tasks/write.ts";

/** It is not written durably, so a power cut may leave anything. */
function newsIn<T>(folder: string, name: string): Partial<T> {
  try {
    return readJson(join(folder, name)) ?? {};
  } catch {
    return {};
  }
}

const seenIn = (folder: string) => newsIn<SeenFile>(folder, FILES.seen);

type Due = ((now: number) => Task | Promise<Task>) | undefined;

/** Where the work had ended, all that can be left is a check. The run then keeps its outcome, and has no evidence. */
async function endingWithoutSupervisor(folder: string, mark: string): Promise<Ending> {
  const { outcome, ...worked } = newsIn<Ending>(folder, FILES.worked);
  if (outcome && (await stopAll(() => markedProcesses(mark, folder), 0)) === 0) return { outcome, ...worked };
  return { ...seenIn(folder), ...outcomeOfLostSupervisor(existsSync(join(folder, FILES.launched))) };
}

async function checkRun(context: Context, task: Task): Promise<Due> {
  const run = runAwaitingOutcome(task);
  if (!run?.supervision) return undefined;
  if (run.supervision.home !== context.homeId) {
    return !run.outcome && (await context.machines.isLost(run.supervision.home))
      ? (now) => loseContact(task, now)
      : undefined;
  }
  const { supervision } = run;
  const folder = runFolderOf(context, task);
  // The lock is read first: a supervisor writes its outcome before it lets go.
  const isAlive = isSupervised(folder);
  const written = readJson<Ending>(join(folder, FILES.outcome));
  if (written || !isAlive) {
    return async (now) => {
      const ending = written ?? (await endingWithoutSupervisor(folder, markOf(task, supervision)));
      await context.machines.shipRun(task);
      const settled = await settleRun(context, regainContact(task, now), ending, now);
      // The work is done, and only its checks were lost. They can be run again without anybody's word.
      const lacksEvidence = !written && stateOf(settled) === "completed" && !settled.taskyard.cancel;
      return lacksEvidence ? verifyIfDue(settled, SYSTEM) : settled;
    };
  }
  if (run.outcome)
    return (await context.machines.isLost(run.supervision.home))
      ? undefined
      : (now) => regainContact(task, now);
  if (isStopWanted(task)) askToStop(folder);
  postToSupervisor(folder, task);
  const told = withQuiet(withNewsOf(seenIn(folder), task), newsIn<QuietFile>(folder, FILES.quiet).since);
  return told === task ? undefined : () => told;
}

const landing = () => import("./landing/settle.ts");

async function checkMerge(
  context: Context,
  task: Task,
  { supervision, batch, cancelled }: Chore,
): Promise<Due> {
  if (!supervision) return cancelled ? (now) => endMerge(task, NOTHING_LANDED, {}, now) : undefined;
  if (supervision.home !== context.homeId)
    return (await context.machines.isLost(supervision.home)) ? (now) => loseMerge(task, now) : undefined;
  const folder = choreFolderOf(context, task);
  const isAlive = isSupervised(folder);
  const hasEnded = existsSync(join(folder, FILES.outcome));
  if (isAlive && !hasEnded && cancelled) askToStop(folder);
  if (isAlive && !hasEnded) return undefined;
  return async (now) => {
    if (!hasEnded) await stopAll(() => markedProcesses(batch?.mark ?? markOf(task, supervision), folder), 0);
    return (await landing()).settleMerge(context, task, folder, now);
  };
}

async function checkChore(context: Context, task: Task): Promise<Due> {
  const { busy } = task.taskyard;
  if (!busy) return undefined;
  if (busy.action === "merge") return checkMerge(context, task, busy);
  const { supervision, action, cancelled } = busy;
  const interrupt = (now: number) =>
    settleChore(
      context,
      task,
      { ...interruptedChore(action), usage: seenIn(choreFolderOf(context, task)).usage },
      now,
    );
  if (!supervision) return cancelled ? interrupt : undefined;
  if (supervision.home !== context.homeId)
    return (await context.machines.isLost(supervision.home)) ? interrupt : undefined;
  const folder = choreFolderOf(context, task);
  const isAlive = isSupervised(folder);
  const ending = readJson<ChoreEnding>(join(folder, FILES.outcome));
  if (ending)
    return (now) => context.machines.shipChore(task).then(() => settleChore(context, task, ending, now));
  if (isAlive && cancelled) askToStop(folder);
  return isAlive
    ? undefined
    : (now) =>
        stopAll(() => markedProcesses(markOf(task, supervision), folder), 0).then(() => interrupt(now));
}

const checkClaim = (task: Task, now: number) =>
  expireLease(closeClaim(closeCancelledClaim(task, now), now), now);

async function recoverOne(context: Context, task: Task): Promise<Task> {
  // Asking is cheap, and is done again under the task's lock.
  const dueIn = async (current: Task) => (await checkChore(context, current)) ?? checkRun(context, current);
  const isClaimDue = openRun(task)?.kind === "claim" && checkClaim(task, await context.store.now()) !== task;
  if (!isClaimDue && !(await dueIn(task))) return task;
  const recovered = await writeTask(context, task.id, async (current, now) =>
    checkClaim((await (await dueIn(current))?.(now)) ?? current, now),
  );
  await askForDependents(context, recovered);
  await tellGroups(context, recovered);
  return recovered;
}

/** Does what the task's state means for its plan, or for its rival attempts. Says whether that changed any of them. */
export async function tellGroups(context: Context, task: Task): Promise<boolean> {
  const changed = await followGroups(context, task);
  // One that has been cancelled has a supervisor to tell.
  for (const member of changed) await recover(context, member);
  return changed.length > 0;
}

/** Returns the same task where nothing was due. It asks for the runs and merges that follow, and starts none. */
export async function recover(context: Context, task: Task): Promise<Task> {
  const recovered = await recoverOne(context, task);
  const { action, supervision } = task.taskyard.busy ?? {};
  if (recovered === task || action !== "merge" || !supervision) return recovered;
  // The other tasks of its batch have ended with it, and have no supervisor of their own to say so.
  const batch = [recovered];
  for (const other of await collect(context.store.marked(tags.busy)))
    if (other.taskyard.busy?.supervision?.token === supervision.token)
      batch.push(await recoverOne(context, other));
  const landed = batch.filter(isMerged).map(idOf);
  const mayLandNow = (other: Task) =>
    sameBranchAs(task)(other) || landed.includes(other.taskyard.last_chore?.dependency ?? "");
  if (landed.length > 0) await (await landing()).retryLandings(context, mayLandNow);
  return recovered;
}

/** Recovers every task whose supervisor or lease has ended, reading no other. Says whether any changed. */
export async function recoverAll(context: Context): Promise<boolean> {
  const { store, home } = context;
  const running = await store.marks(tags.running);
  const machines = running.length > 0 ? await machinesInContact(context) : [];
  const isUnwatched = ({ uuid, key }: { uuid: string; key: string }) => {
    const { run, home: holder } = parseRunning(key);
    return context.homeId.startsWith(holder)
      ? !isSupervised(taskFolder(home, uuid, run))
      : !isAmong(machines, holder);
  };
  const lost = new Set(running.filter(isUnwatched).map(({ key }) => key));
  const expired = timeKey(await store.now());
  const suspects = [
    ...(lost.size > 0 ? await collect(store.marked(tags.running, (key) => lost.has(key))) : []),
    ...(await collect(store.marked(tags.busy))),
    ...(await collect(store.marked(tags.leased, (key) => key <= expired))),
  ];
  let hasChanged = false;
  for (const task of suspects) {
    const recovered = await recover(context, task).catch(async (err) => {
      await context.log("error", "A task could not be recovered", { task: task.id, err });
      return task;
    });
    hasChanged ||= recovered !== task;
  }
  return hasChanged;
}
