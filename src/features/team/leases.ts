import { collect } from "../../core/collect.ts";
import { tags } from "../../core/index/marks.ts";
import { renewLease } from "../../core/run/claims.ts";
import { openRun } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import { HEARTBEAT_MS, silenceMs } from "../../core/team/presence.ts";
import type { Context } from "../../engine/context.ts";
import { noteTeammate, teammateNamed } from "../../engine/roster.ts";
import { changeTask } from "../../engine/tasks/change.ts";

/** Two renewals in a row may fail or come late, and the lease still holds. */
const RENEWALS_PER_LEASE = 4;
const RENEWAL_MS_MIN = 20;

/** Over HTTP no process stands for an agent, so each call is its sign of life. */
export async function renewLeases(context: Context, name: string): Promise<void> {
  const { store } = context;
  const now = await store.now();
  for (const task of await collect(store.marked(tags.claims(name)))) {
    if (renewLease(task, now) === task) continue;
    await changeTask(context, task.id, (current, at) =>
      current.taskyard.owner === name ? renewLease(current, at) : current,
    );
  }
  const member = await teammateNamed(context, name);
  if (member?.via === "http" && silenceMs(member, now) >= HEARTBEAT_MS)
    await noteTeammate(context, name, member);
}

/** Renews the lease of this one run until it ends, or until the returned function is called. */
export function keepLease(context: Context, claimed: Task): () => void {
  const run = openRun(claimed);
  if (!run?.lease) return () => {};
  const isSameRun = (task: Task) => openRun(task)?.n === run.n;
  async function renew(): Promise<void> {
    const { task } = await changeTask(context, claimed.id, (current, now) =>
      isSameRun(current) ? renewLease(current, now) : current,
    );
    if (!isSameRun(task)) clearInterval(timer);
  }
  const timer = setInterval(
    () => renew().catch((err) => context.log("warn", "A lease was not renewed", { task: claimed.id, err })),
    Math.max((run.lease.length_s * 1000) / RENEWALS_PER_LEASE, RENEWAL_MS_MIN),
  ).unref();
  return () => clearInterval(timer);
}
