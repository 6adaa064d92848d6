// Starts what has been asked for and can run now. Whichever process makes a run possible calls this.

import { collect } from "../core/collect.ts";
import { backendNamed } from "../core/config/config.ts";
import { hasFreeSlot } from "../core/gate/load.ts";
import { backendInKey, tags } from "../core/index/marks.ts";
import { isBeingMerged } from "../core/landing/state.ts";
import { groupInKey, groupKey } from "../core/plan/marks.ts";
import { must, Refusal } from "../core/refusal.ts";
import { isBeingReviewed } from "../core/review/reviews.ts";
import { endChore } from "../core/run/chores.ts";
import { backendOf, openRun, waitsForBackend } from "../core/task/state.ts";
import type { Task } from "../core/task/task.ts";
import { ADMISSION_LOCK } from "../store/store.ts";
import { wakeClock } from "./clock.ts";
import type { Context } from "./context.ts";
import { moveStuckRuns } from "./fallback.ts";
import { throughGate } from "./gate/admit.ts";
import { Gate } from "./gate/facts.ts";
import { choreJob } from "./jobs/chore-job.ts";
import { runJob } from "./jobs/run-job.ts";
import { startJob } from "./jobs/start-job.ts";
import { recoverAll } from "./recover.ts";
import { canStartJobs } from "./unstarted-work.ts";

const startPendingRun = (context: Context, gate: Gate, uuid: string): Promise<Task> =>
  throughGate(
    context,
    (admits) =>
      startJob(context, uuid, async (task, supervision, now) => {
        if (!waitsForBackend(task) || (await admits(task, { way: "backend" }))) return task;
        const assignment = {
          backend: must(backendNamed(context.config(), backendOf(task) ?? "")),
          env: context.machines.environments.of(task),
          session: task.taskyard.session,
        };
        return runJob(context, task, assignment, supervision, now);
      }),
    gate,
  );

/** Call it under the admission lock. */
async function startPendingRuns(context: Context): Promise<void> {
  // A run whose supervisor has died holds no slot.
  await recoverAll(context);
  const gate = new Gate(context);
  const load = await gate.load();
  let waitsOnClock = false;
  const closedGroups = new Set<string | undefined>();
  // The key names the backend and the plan, so a long line behind a full or paused one costs no read.
  const isWorthReading = (key: string) => {
    if (closedGroups.has(groupInKey(key))) return false;
    const backend = backendInKey(key);
    waitsOnClock ||= load.pauses.has(backend);
    const isFree = !load.pauses.has(backend) && hasFreeSlot(backend, load, context.config());
    return isFree && context.machines.hasRoomFor(backend, load);
  };
  for await (const task of context.store.marked(tags.waiting, isWorthReading)) {
    try {
      const obstacles = await gate.obstacles(task, { way: "backend" });
      if (obstacles.some(({ holdsAll }) => holdsAll)) closedGroups.add(groupKey(task));
      if (obstacles.length > 0) continue;
      const run = openRun(await startPendingRun(context, gate, task.id));
      if (run?.supervision?.home === context.homeId)
        load.running.push({ backend: run.backend ?? "", home: context.homeId });
    } catch (err) {
      await context.log("error", "A run could not be started", { task: task.id, err });
    }
  }
  // A runner looks again by itself.
  if (waitsOnClock && !context.runner) await wakeClock(context);
}

async function startReviews(context: Context): Promise<void> {
  for (const task of await collect(context.store.marked(tags.awaitsReviewer))) {
    if (!(await context.machines.canDoChore(task))) continue;
    const { startReview } = await import("./review/start.ts");
    await startReview(context, task).catch((err) =>
      context.log("error", "A review could not be started", { task: task.id, err }),
    );
  }
}

async function startChores(context: Context): Promise<void> {
  const busy = await collect(context.store.marked(tags.busy));
  const merging = busy.filter(isBeingMerged);
  for (const task of busy.filter((one) => !isBeingMerged(one))) {
    if (
      task.taskyard.busy?.supervision ||
      isBeingReviewed(task) ||
      !(await context.machines.canDoChore(task))
    )
      continue;
    await startJob(context, task.id, (current, supervision, now) =>
      choreJob(context, current, supervision).catch((error) => {
        // Left as it is, it would be tried for ever, and nobody would learn why.
        if (!(error instanceof Refusal && error.code === "blocked")) throw error;
        return endChore(current, { ok: false, code: "blocked", error: error.message }, now);
      }),
    ).catch((err) => context.log("error", "A chore could not be started", { task: task.id, err }));
  }
  if (busy.some(isBeingReviewed)) await startReviews(context);
  if (merging.length > 0) await (await import("./landing/queue.ts")).startMerges(context, merging);
}

/** Never throws: what it cannot start stays on its record, for the next call. */
export async function advance(context: Context): Promise<void> {
  const { store, machines } = context;
  try {
    if (!(await canStartJobs(context))) return;
    if (machines.startsRuns && (await store.marks(tags.waiting, 1)).length > 0) {
      // Work that is nearly finished gets a free slot before new work does.
      await startReviews(context);
      await moveStuckRuns(context);
      await store.withLock(ADMISSION_LOCK, () => startPendingRuns(context));
    }
    await startChores(context);
  } catch (err) {
    await context.log("error", "Waiting work could not be started", { err });
  }
}
