// What `gc` frees beside worktrees and logs: copies of files, and what agents kept in their sandboxes.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { UUID } from "../../core/names.ts";
import { latestRun, stateOf } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import { parseTime } from "../../core/time.ts";
import type { Context } from "../../engine/context.ts";
import { taskFolder } from "../../engine/home/home.ts";
import { placedHere, workplaceOf } from "../../engine/jobs/workplace.ts";
import { holdTask } from "../../engine/tasks/hold.ts";
import { ifPresent } from "../../platform/durable.ts";
import { removeTree } from "../../workspace/checkout/files.ts";
import { lightenLedger, storedFilesOf } from "../../workspace/checkout/lighten.ts";
import { removeOldResults } from "../../workspace/checkout/setup-result.ts";
import { removeIdleSlots } from "../../workspace/checkout/slots.ts";
import { removeObjects, sharedStore, storedIds } from "../../workspace/checkout/stored-files.ts";
import { sandboxFolder } from "../../workspace/sandbox/confine.ts";

export interface FreedCopies {
  scratch_checkouts: number;
  setup_results: number;
  sandbox_sessions: number;
  /** Of uncommitted files, stored so that a task's changes could be shown. */
  stored_bytes: number;
}

/** A file system's clock runs a little behind the system's. */
const CLOCK_SLACK_MS = 50;

const isFinished = (task: Task) => !task.taskyard.busy && ["accepted", "discarded"].includes(stateOf(task));

const taskFolders = ({ home }: Context) =>
  (ifPresent(() => readdirSync(join(home.path, "runs"))) ?? []).filter((name) => UUID.test(name));

async function freeStoredFiles(context: Context, dryRun: boolean): Promise<number> {
  const startMs = Date.now();
  const needed = new Set<string>();
  let bytes = 0;
  for (const uuid of taskFolders(context)) {
    const ledger = taskFolder(context.home, uuid, "ledger");
    if (!existsSync(ledger)) continue;
    let stored = storedFilesOf(ledger);
    if (!stored) continue;
    // Under the lock, so that no run begins meanwhile. A task that cannot be read keeps all that it has.
    await holdTask(context, uuid, async (task) => {
      const place = isFinished(task) ? await workplaceOf(context, placedHere(context, task)) : undefined;
      if (!place || (place.worktree && existsSync(place.worktree.path))) return;
      bytes += lightenLedger(place, dryRun);
      stored = undefined;
    }).catch(() => {});
    for (const id of stored ?? []) needed.add(id);
  }
  const store = sharedStore(context.home.path);
  const unneeded = storedIds(store).filter((id) => !needed.has(id));
  return bytes + removeObjects(store, unneeded, startMs - CLOCK_SLACK_MS, dryRun);
}

/** A sandboxed agent's sessions and caches, which go when its logs do. */
async function freeSessions(context: Context, beforeMs: number, dryRun: boolean): Promise<number> {
  let count = 0;
  for (const uuid of taskFolders(context)) {
    const folder = sandboxFolder({ ledger: taskFolder(context.home, uuid, "ledger") });
    if (!existsSync(folder)) continue;
    await holdTask(context, uuid, (task) => {
      if (!isFinished(task) || (parseTime(latestRun(task)?.ended_at) ?? Infinity) > beforeMs) return;
      if (!dryRun) removeTree(folder);
      count++;
    }).catch(() => {});
  }
  return count;
}

/** Results of `setup` go when nothing has used them since `beforeMs`. */
export async function freeCopies(context: Context, beforeMs: number, dryRun: boolean): Promise<FreedCopies> {
  const home = context.home.path;
  return {
    scratch_checkouts: removeIdleSlots(home, dryRun).length,
    setup_results: removeOldResults(home, beforeMs, dryRun),
    sandbox_sessions: await freeSessions(context, beforeMs, dryRun),
    stored_bytes: await freeStoredFiles(context, dryRun),
  };
}
