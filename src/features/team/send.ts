import { randomUUID } from "node:crypto";
import { parseArguments } from "../../core/arguments.ts";
import { agentNameProblem } from "../../core/config/agent-names.ts";
import type { Caller } from "../../core/config/caller.ts";
import { must, refuse } from "../../core/refusal.ts";
import { messageConflict, messageTask, messageUuid } from "../../core/team/message.ts";
import { messageSchema } from "../../core/team/requests.ts";
import type { Context } from "../../engine/context.ts";
import { viewFor } from "../../engine/replies/views.ts";
import { unknownAddresseeNotice } from "../../engine/roster.ts";
import { createTask } from "../../engine/tasks/change.ts";

export async function sendMessage(context: Context, caller: Caller, given: unknown) {
  const message = must(parseArguments(messageSchema, given, "send_message"));
  const { to, request_id } = message;
  refuse(agentNameProblem(to));
  const notice = await unknownAddresseeNotice(context, to, { roles: false });
  const uuid = request_id ? messageUuid(caller.name, request_id) : randomUUID();
  const { task, created } = await createTask(context, uuid, (now) =>
    messageTask(uuid, caller.name, message, now),
  );
  if (!created) refuse(messageConflict(task, message));
  return { task: await viewFor(context, caller, task), duplicate: !created, notice };
}
