// The task that a queue call names, and the steps that every change of it shares.

import type { Caller } from "../../core/config/caller.ts";
import { uuidOf } from "../../core/ids.ts";
import { NAME, UUID } from "../../core/names.ts";
import { notFound, quoted, unchangeable } from "../../core/queue/access.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Step } from "../../core/task/history.ts";
import type { Task } from "../../core/task/task.ts";
import type { Context } from "../../engine/context.ts";
import { findTask } from "../../engine/find.ts";
import { type Changed, changeTask } from "../../engine/tasks/change.ts";
import type { Change } from "../../store/store.ts";

export interface By {
  caller: Caller;
  /** The scoped token that the call came with. */
  channel?: string;
}

export const stepOf = ({ caller, channel }: By, note = ""): Step => ({ actor: caller.name, note, channel });

/** A full UUID, or the chosen name of a task that exists. */
export async function uuidFor({ store }: Context, id: string): Promise<string> {
  if (UUID.test(id) || (NAME.test(id) && (await store.get(uuidOf(id))))) return uuidOf(id);
  throw new Refusal(
    "invalid_input",
    `invalid task_id ${quoted(id)}: it must be a full UUID. List the tasks to find it.`,
  );
}

export const findRecord = (context: Context, uuid: string): Promise<Task> =>
  findTask(context, uuid).catch((error) => {
    throw error instanceof Refusal && error.code === "not_found" ? notFound() : error;
  });

/** Refuses a task that is terminal, or not in the root. */
export const ifOpen =
  (change: Change): Change =>
  (task, now) =>
    unchangeable(task) ?? change(task, now);

export async function changeOpenTask(context: Context, uuid: string, change: Change): Promise<Changed<Task>> {
  await findRecord(context, uuid);
  return changeTask(context, uuid, ifOpen(change));
}
