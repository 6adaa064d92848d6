// A message is a task, so it is as durable as any other. It needs no approval and no acceptance.

import { uuidOf } from "../ids.ts";
import { Refusal } from "../refusal.ts";
import { closeClaim, openClaim } from "../run/claims.ts";
import { FORMAT } from "../task/account.ts";
import { SYSTEM } from "../task/actors.ts";
import { moveTo } from "../task/history.ts";
import { newTask, type Task } from "../task/task.ts";
import { summaryOf } from "../text.ts";
import type { Message } from "./requests.ts";

/** A `request_id` is its sender's own. No task's name holds a space, so none has this UUID. */
export const messageUuid = (from: string, requestId: string): string =>
  uuidOf(`message ${from} ${requestId}`);

export function messageTask(uuid: string, from: string, { to, text, kind }: Message, now: number): Task {
  const task = newTask(
    {
      id: uuid,
      source_agent: from,
      target_agent: to,
      task_type: "message",
      summary: summaryOf(text),
      payload: { description: text, context_refs: [], priority: "normal" },
      taskyard: { format: FORMAT, message: { kind }, runs: [] },
    },
    now,
  );
  return moveTo(task, "approved", { actor: SYSTEM, note: "A message needs no approval" }, now);
}

/** Undefined if the message repeats the one that was sent. */
export function messageConflict(sent: Task, { to, text, kind, request_id }: Message): Refusal | undefined {
  const isSame =
    sent.target_agent === to && sent.payload.description === text && sent.taskyard.message?.kind === kind;
  if (isSame) return undefined;
  return new Refusal(
    "conflict",
    `request_id "${request_id}" was already used for another message. Choose a new one.`,
  );
}

/** A shutdown needs no model: taking it is all that it asks. */
export function acknowledgeShutdown(task: Task, owner: string, now: number): Task {
  const claimed = openClaim(task, { owner }, { actor: owner, note: `Claimed by ${owner}` }, now);
  return closeClaim(moveTo(claimed, "completed", { actor: owner, note: `${owner} left` }, now), now);
}
