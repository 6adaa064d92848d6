import { staleRun } from "../core/actions.ts";
import { approve } from "../core/approval.ts";
import { type Caller, operatorOnly } from "../core/caller.ts";
import { refuse } from "../core/refusal.ts";
import { followThrough } from "./advance.ts";
import type { Context } from "./context.ts";
import { findTask } from "./find.ts";
import { aboutTask } from "./reply.ts";
import { viewFor } from "./views.ts";

export function approveTask(
  context: Context,
  caller: Caller,
  request: { id: string; expected_run?: number; note?: string },
) {
  const { id, expected_run, note } = request;
  return aboutTask(context, caller, id, async () => {
    refuse(operatorOnly(caller, "approve a task"));
    const approved = await context.store.update((await findTask(context, id)).id, (task, now) => {
      refuse(expected_run === undefined ? undefined : staleRun(task, expected_run));
      return approve(task, { actor: caller.name, note: note || "Approved" }, now);
    });
    return { task: await viewFor(context, caller, await followThrough(context, approved)) };
  });
}
