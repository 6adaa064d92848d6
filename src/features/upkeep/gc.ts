// Frees the disk of what nobody needs any more. Records, results, evidence and branches always stay.

import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { collect } from "../../core/collect.ts";
import { type Caller, operatorOnly } from "../../core/config/caller.ts";
import { tags } from "../../core/index/marks.ts";
import { RANK_UNDER_WAY, type Row } from "../../core/index/rows.ts";
import { awaitsMerge } from "../../core/landing/state.ts";
import { messageOf, refuse } from "../../core/refusal.ts";
import type { StoredEvent } from "../../core/run/protocol.ts";
import { idOf, runNumber, stateOf } from "../../core/task/state.ts";
import { LOCATIONS, type Task, withAccount } from "../../core/task/task.ts";
import { DAY_MS } from "../../core/time.ts";
import type { Context } from "../../engine/context.ts";
import { refreshAll } from "../../engine/find.ts";
import { taskFolder, uuidOfWorktree, worktreePath } from "../../engine/home/home.ts";
import { readEvidence, runFile } from "../../engine/jobs/run-files.ts";
import { placedHere, workplaceOf } from "../../engine/jobs/workplace.ts";
import { lookForLanding, withLanding } from "../../engine/landing/recognise.ts";
import { changeTask } from "../../engine/tasks/change.ts";
import { holdTask } from "../../engine/tasks/hold.ts";
import { ifPresent } from "../../platform/durable.ts";
import { FILES } from "../../supervisor/folder.ts";
import { artifactFiles } from "../../workspace/artifact-file.ts";
import { keepArtifacts } from "../../workspace/checkout/kept-artifacts.ts";
import { removeWorktree } from "../../workspace/remove.ts";
import type { InWorktree } from "../../workspace/workplace.ts";
import { type FreedCopies, freeCopies } from "./copies.ts";

export interface Sweep {
  dry_run: boolean;
  worktrees: { id: string; path: string }[];
  logs: { id: string; run: number; bytes: number }[];
  copies?: FreedCopies;
  kept: { id: string; what: string; why: string }[];
}

async function whyNeeded({ store }: Context, task: Task): Promise<string | undefined> {
  const { busy, worktree } = task.taskyard;
  const state = stateOf(task);
  if (busy) return `a ${busy.action} is going on`;
  if (awaitsMerge(task)) return "it is accepted, and not merged yet";
  if (state !== "accepted" && state !== "discarded") return `it is ${state}, neither merged nor discarded`;
  // Its brief will point at this task's artifacts.
  const [dependent] = state === "accepted" ? await collect(store.marked(tags.after(task.id)), 1) : [];
  if (dependent) return `${idOf(dependent)} depends on it, and is still open`;
  const inside = {
    under: worktree?.path,
    rankBelow: RANK_UNDER_WAY + 1,
    order: "attention",
    limit: 1,
  } as const;
  const [guest] = worktree ? (await store.list(inside)).rows : [];
  return guest && `${guest.id} works in it, and is ${guest.state}`;
}

async function acceptedArtifacts(context: Context, task: Task): Promise<string[]> {
  const gathered = stateOf(task) === "accepted" && (await readEvidence(context, task, runNumber(task)));
  return gathered ? artifactFiles(gathered.evidence.artifacts, gathered.manifest) : [];
}

async function sweepWorktree(
  context: Context,
  uuid: string,
  sweep: Sweep,
  landed: Record<string, string>,
): Promise<void> {
  const now = await context.store.now();
  const folder = taskFolder(context.home, uuid, "artifacts");
  let hasKeptArtifacts = false;
  // Under the task's lock, so that no run or chore begins in a tree that is half gone.
  await holdTask(context, uuid, async (stored) => {
    // A dry run has written nothing of what it found.
    const task = sweep.dry_run ? withLanding(stored, landed, now) : stored;
    const id = idOf(task);
    const place = await workplaceOf(context, placedHere(context, task));
    const need = await whyNeeded(context, task);
    const options = {
      dryRun: sweep.dry_run,
      requireMerged: stateOf(task) === "accepted" && task === stored,
      async beforeRemoval(place: InWorktree) {
        hasKeptArtifacts = await keepArtifacts(place, await acceptedArtifacts(context, task), folder);
      },
    };
    const fate =
      need || !place
        ? { removed: false, why: need ?? "the task has no worktree" }
        : await removeWorktree(place, options);
    if ("why" in fate) sweep.kept.push({ id, what: "worktree", why: fate.why });
    else sweep.worktrees.push({ id, path: place?.worktree?.path ?? "" });
  });
  if (!hasKeptArtifacts || sweep.dry_run) return;
  await changeTask(context, uuid, (task) => {
    const { worktree } = task.taskyard;
    return worktree ? withAccount(task, { worktree: { ...worktree, kept_artifacts: folder } }) : task;
  });
}

const REMOVED: StoredEvent = { at: "", type: "log", kind: "taskyard", text: "Removed by taskyard gc." };
/** What is left of each log, so that whoever looks for the events learns where they went. */
const REMAINS = { events: `${JSON.stringify(REMOVED)}\n`, stderr: "" };

/** Returns the bytes that it frees. A run that has ended never writes again, so this needs no lock. */
async function dropLog(
  { store, home, machines }: Context,
  uuid: string,
  run: number,
  name: keyof typeof REMAINS,
  dryRun: boolean,
): Promise<number> {
  // On a shared store, the machine that did the run has a copy of its own.
  const copy = join(taskFolder(home, uuid, run), FILES[name]);
  const copied = machines.sizeOfCopy(copy);
  const stored = Math.max(
    ((await store.files.size(uuid, runFile(run, name))) ?? 0) - REMAINS[name].length,
    0,
  );
  if (copied > 0 && !dryRun) rmSync(copy);
  if (stored > 0 && !dryRun) await store.files.write(uuid, runFile(run, name), REMAINS[name]);
  return copied + stored;
}

async function sweepLogs(
  context: Context,
  { uuid, id, runs }: Row,
  before: number,
  sweep: Sweep,
): Promise<void> {
  for (const [index, { ended = Infinity, outcome }] of runs.entries()) {
    const run = index + 1;
    if (ended > before) continue;
    if (outcome === "unknown") {
      sweep.kept.push({ id, what: `logs of run ${run}`, why: "it is unknown, and reconcile needs them" });
      continue;
    }
    const drop = (name: keyof typeof REMAINS) => dropLog(context, uuid, run, name, sweep.dry_run);
    const bytes = (await drop("events")) + (await drop("stderr"));
    if (bytes > 0) sweep.logs.push({ id, run, bytes });
  }
}

export async function collectGarbage(
  context: Context,
  caller: Caller,
  { dryRun, olderThanDays }: { dryRun: boolean; olderThanDays: number },
): Promise<Sweep> {
  refuse(operatorOnly(caller, "remove worktrees and logs"));
  await refreshAll(context);
  const sweep: Sweep = { dry_run: dryRun, worktrees: [], logs: [], kept: [] };
  // One task in trouble must not keep the rest from being swept.
  const keep = (id: string, what: string) => (error: unknown) =>
    sweep.kept.push({ id, what, why: messageOf(error) });

  const trees = ifPresent(() => readdirSync(worktreePath(context.home, ""))) ?? [];
  const uuids = trees.flatMap((folder) => uuidOfWorktree(folder) ?? []);
  // For all of them first, since a dependency may have landed inside its dependent's squash.
  const landed: Record<string, string> = {};
  for (const uuid of uuids) {
    const found = context.store.get(uuid).then((task) => task && lookForLanding(context, task, dryRun));
    Object.assign(landed, await found.catch(() => {}));
  }
  for (const uuid of uuids) await sweepWorktree(context, uuid, sweep, landed).catch(keep(uuid, "worktree"));

  const before = (await context.store.now()) - olderThanDays * DAY_MS;
  const { rows } = await context.store.list({
    locations: LOCATIONS,
    order: "newest",
    limit: Infinity,
  });
  for (const row of rows) await sweepLogs(context, row, before, sweep).catch(keep(row.id, "logs"));
  return { ...sweep, copies: await freeCopies(context, before, dryRun) };
}
