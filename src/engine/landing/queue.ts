// The merge queue. A task waits in it as a merge that nobody supervises. One supervisor at a time works for
// a branch, and takes along all that wait for that branch and can be checked together.

import { basename } from "node:path";
import { collect } from "../../core/collect.ts";
import { digest } from "../../core/digest.ts";
import { tags } from "../../core/index/marks.ts";
import { branchKeyOf, isBeingMerged } from "../../core/landing/state.ts";
import { isUnderProjectFile } from "../../core/project/kept.ts";
import { Refusal } from "../../core/refusal.ts";
import { endChore } from "../../core/run/chores.ts";
import type { Chore } from "../../core/task/account.ts";
import { termsOf } from "../../core/task/state.ts";
import { type Task, withAccount } from "../../core/task/task.ts";
import type { Candidate } from "../../workspace/landing/candidate.ts";
import type { Context } from "../context.ts";
import { asMerged } from "../groups/merge.ts";
import { environmentOfChore } from "../jobs/chore-job.ts";
import { choreFolderOf, markOf } from "../jobs/job-places.ts";
import { startJob } from "../jobs/start-job.ts";
import { placedHere } from "../jobs/workplace.ts";
import { recover } from "../recover.ts";
import { writeTask } from "../tasks/write.ts";
import { candidateOf } from "./candidates.ts";

const QUEUE_LOCK = "merges";
/** A larger batch would save few checks, and one culprit would hold up all of it. */
const BATCH_MAX = 50;
/** What a shell changes between two commands of one session. */
const INCIDENTAL = new Set(["_", "PWD", "OLDPWD", "SHLVL"]);

const waits = (task: Task) =>
  isBeingMerged(task) && !task.taskyard.busy?.supervision && !task.taskyard.busy?.cancelled;

/** Tasks with the same key get the same checkout for their checks. */
function batchKeyOf(context: Context, task: Task): string {
  // A plan's checkout is set up for all its tasks, and another's checks would undo an override.
  if (task.taskyard.group || task.taskyard.busy?.override) return task.id;
  const { repo, cwd, setup, setup_inputs, copy, sandbox, hooks, hidden_checks } = termsOf(task) ?? {};
  // A job has one sandbox, which keeps the tests of its own hidden checks out of sight.
  const confinement = sandbox && [hidden_checks];
  const env = Object.entries(environmentOfChore(context, task)).filter(([name]) => !INCIDENTAL.has(name));
  return digest(
    repo ?? cwd,
    setup,
    setup_inputs,
    copy,
    confinement,
    hooks,
    isUnderProjectFile(task),
    env.sort(),
  );
}

/** Each task is recorded as part of the batch before it starts, so that each finds its own outcome there. */
async function startBatch(context: Context, leader: Task, others: Task[]): Promise<void> {
  await startJob(context, leader.id, async (current, supervision, now) => {
    const { busy } = current.taskyard;
    if (!busy || !waits(current)) return current;
    const join = (task: Task, batch?: Chore["batch"]) =>
      withAccount(placedHere(context, task), {
        busy: task.taskyard.busy && { ...task.taskyard.busy, supervision, batch },
      });
    // A merge that went back to the queue has used its folder.
    const folder =
      basename(choreFolderOf(context, current)) +
      (busy.interruptions === undefined ? "" : `-${supervision.token}`);
    const batch = { leader: current.id, folder, mark: markOf(current, supervision) };
    const first = await candidateOf(context, current).catch((error) => {
      if (!(error instanceof Refusal && error.code === "blocked")) throw error;
      return error;
    });
    // Left as it is, it would hold up its branch for ever, and nobody would learn why.
    if (first instanceof Refusal)
      return endChore(current, { ok: false, code: "blocked", error: first.message }, now);
    const job = { kind: "merge" as const, place: first.work.place, candidates: [first] };
    async function enlist(other: Task): Promise<void> {
      let candidate: Candidate | undefined;
      await writeTask(context, other.id, async (task) => {
        candidate = waits(task) ? await candidateOf(context, task) : undefined;
        return candidate ? join(task, batch) : task;
      });
      if (candidate) job.candidates.push(candidate);
    }
    // One that cannot join waits for the next batch.
    async function whenRecorded(): Promise<void> {
      for (const other of others)
        await enlist(other).catch((err) =>
          context.log("warn", "A task could not join a merge", { task: other.id, err }),
        );
    }
    const merged = await asMerged(context, current);
    const timeouts = [merged, ...others].map((task) => termsOf(task)?.timeout_s ?? 0);
    return {
      begun: join(current, batch),
      job,
      env: environmentOfChore(context, merged),
      isAsInCi: isUnderProjectFile(merged),
      timeout_s: Math.max(...timeouts),
      whenRecorded,
    };
  });
}

async function startBatches(context: Context): Promise<void> {
  const merging = (await collect(context.store.marked(tags.busy))).filter(isBeingMerged);
  const taken = new Set<string>();
  const queues = new Map<string, Task[]>();
  for (const task of merging) {
    const key = branchKeyOf(task);
    if (task.taskyard.busy?.supervision?.home === context.homeId) taken.add(key);
    else if (waits(task) && (await context.machines.canDoChore(task)))
      queues.get(key)?.push(task) ?? queues.set(key, [task]);
  }
  const acceptedAt = ({ taskyard }: Task) => taskyard.verdicts?.at(-1)?.at ?? "";
  for (const [key, queue] of queues) {
    const [leader, ...rest] = queue.sort((a, b) => acceptedAt(a).localeCompare(acceptedAt(b)));
    if (!leader || taken.has(key)) continue;
    try {
      const batchKey = batchKeyOf(context, leader);
      const alike = rest.filter((task) => batchKeyOf(context, task) === batchKey);
      await startBatch(context, leader, alike.slice(0, BATCH_MAX - 1));
    } catch (err) {
      await context.log("error", "A merge could not be started", { task: leader.id, err });
    }
  }
}

/** `merging` are the tasks that are busy with a merge. */
export async function startMerges(context: Context, merging: Task[]): Promise<void> {
  if (!merging.some(waits)) return;
  // A batch whose supervisor has died holds no branch.
  for (const task of merging.filter((one) => !waits(one)))
    await recover(context, task).catch((err) =>
      context.log("error", "A merge could not be settled", { task: task.id, err }),
    );
  await context.store.withLock(QUEUE_LOCK, () => startBatches(context));
}
