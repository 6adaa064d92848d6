// Which task on the board is a teammate's to take.
import type { Caller } from "../../core/config/caller.ts";
import { tags } from "../../core/index/marks.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Task } from "../../core/task/task.ts";
import { groupsOf, notAddressed, notOnBoard, preferredTeammate } from "../../core/team/board.ts";
import type { Context } from "../../engine/context.ts";
import { isPresent, teammateNamed } from "../../engine/roster.ts";

export const UNWANTED = new Refusal("blocked", "This teammate leaves the task to others.");

/** Call it under the task's lock. */
export async function notTheirsToTake(context: Context, task: Task, caller: Caller) {
  const other = preferredTeammate(task, caller);
  const isPreferredPresent = other
    ? await isPresent(context, other, await teammateNamed(context, other))
    : false;
  return notOnBoard(task, caller) ?? notAddressed(task, caller, isPreferredPresent);
}

/** The inbox first, then the board. */
export async function takeNext(
  { store }: Context,
  caller: Caller,
  take: (target: { firstOf: string[] }) => Promise<Task | undefined>,
): Promise<Task | undefined> {
  const inbox = tags.board(caller.name);
  const own = (await store.marks(inbox)).length > 0 && (await take({ firstOf: [inbox] }));
  return own || take({ firstOf: groupsOf(caller).map(tags.board) });
}
