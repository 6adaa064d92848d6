// Takes each queue task that is due through routing, approval and its launch, in one write.
import { hostname } from "node:os";
import { isApproved } from "../../core/approval.ts";
import {
  DISPATCHED_STATES,
  decide,
  dueAt,
  wantsLaunch,
  wasStartedByHand,
} from "../../core/queue/dispatch.ts";
import type { Manifests } from "../../core/queue/manifest.ts";
import { type Notice, noticeOf } from "../../core/queue/notices.ts";
import { openRun } from "../../core/state.ts";
import type { Task } from "../../core/task.ts";
import { withLaunch } from "../launching.ts";
import { parentOf } from "../queue/submit.ts";
import { readManifests } from "./agents.ts";
import { type Dispatcher, tryUpdate } from "./dispatcher.ts";
import { launchAgent } from "./launch.ts";

export interface Routed {
  /** The tasks that changed, as they are now. */
  tasks: Task[];
  notices: Notice[];
  /** When the next retry is due. */
  nextDue: number;
}

async function routeTask(dispatcher: Dispatcher, uuid: string, manifests: Manifests, firstPass: number) {
  const { context } = dispatcher;
  let notices: Notice[] | undefined;
  const task = await withLaunch(context, (stage) =>
    tryUpdate(dispatcher, uuid, async (current, now) => {
      if ((dueAt(current, firstPass) ?? Infinity) > now) return current;
      const parent = await parentOf(context, current.payload.originating_task_id);
      const decided = decide(current, { manifests, host: hostname(), parent }, now);
      const next = wantsLaunch(current, decided)
        ? await launchAgent(dispatcher, stage, decided, now)
        : decided;
      if (!next) return current;
      notices = [];
      if (decided.status === "approved" && !isApproved(current))
        notices.push(noticeOf("auto-approved", decided));
      if (next.status === "approved" && !openRun(next) && !wasStartedByHand(next))
        notices.push(noticeOf("ready", next));
      return next;
    }),
  );
  return task && notices && { task, notices };
}

export async function routeDueTasks(dispatcher: Dispatcher, firstPass: number): Promise<Routed> {
  const { context, complain, signal } = dispatcher;
  const { store } = context;
  const { rows, damaged } = await store.list({ states: DISPATCHED_STATES, order: "newest", limit: Infinity });
  for (const { file, error } of damaged) await complain(`Skipped the damaged task file ${file}: ${error}`);
  const oldestFirst = rows.filter(({ cwd }) => cwd === undefined).reverse();
  const routed: Routed = { tasks: [], notices: [], nextDue: Infinity };
  let manifests: Manifests | undefined;
  for (const { uuid } of DISPATCHED_STATES.flatMap((wanted) =>
    oldestFirst.filter(({ state }) => state === wanted),
  )) {
    if (signal?.aborted) break;
    const task = await store.get(uuid).catch(() => undefined);
    const due = task && dueAt(task, firstPass);
    if (due === undefined) continue;
    if (due > (await store.now())) {
      routed.nextDue = Math.min(routed.nextDue, due);
      continue;
    }
    manifests ??= await readManifests(dispatcher);
    const done = await routeTask(dispatcher, uuid, manifests, firstPass);
    if (!done) continue;
    routed.tasks.push(done.task);
    routed.notices.push(...done.notices);
  }
  return routed;
}
