import { jsonSchemaOf } from "../../core/arguments.ts";
import { claimSchema, messageSchema, whoamiSchema } from "../../core/team/requests.ts";
import { type Call, READS, type ToolSet } from "./tool.ts";
import { updateTaskTool } from "./update-task-tool.ts";

const ADDS = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

const announce = async ({ context, caller, lasting }: Call) =>
  (await import("../../features/team/presence.ts")).announce(context, caller, lasting);

// The use cases load at the first call, so that a client's start-up does not wait for them.
export const teamTools: ToolSet = {
  instructions: [
    "As a teammate: claim_task takes your next message or task, and can wait for one.",
    "Do it in the task's cwd as its prompt and brief say, then report with update_task, giving the task's run as expected_run. Someone else accepts it.",
    "Then claim again, until task is null or a shutdown comes. send_message writes to another teammate.",
    "After a compaction, whoami restores your identity and your claims.",
  ].join("\n"),
  tools: [
    {
      name: "claim_task",
      description:
        "Take the next message or task addressed to you, else one for your role or anybody. task is null when there is none. End it with update_task. With next_cursor, whoami gives the rest of the prompt and brief.",
      inputSchema: jsonSchemaOf(claimSchema),
      annotations: ADDS,
      call: async ({ context, caller, given, waiting, lasting }) =>
        (await import("../../features/team/claim.ts")).claimTask(context, caller, given, waiting, lasting),
    },
    {
      name: "send_message",
      description: "Put a message in a teammate's inbox. It is kept until that teammate claims it.",
      inputSchema: jsonSchemaOf(messageSchema),
      annotations: ADDS,
      async call(call) {
        await announce(call);
        return (await import("../../features/team/send.ts")).sendMessage(
          call.context,
          call.caller,
          call.given,
        );
      },
    },
    {
      name: "whoami",
      description:
        "Your name, role and team, the tasks that you have claimed, and your inbox. Claims nothing.",
      inputSchema: jsonSchemaOf(whoamiSchema),
      annotations: READS,
      async call(call) {
        await announce(call);
        return (await import("../../features/team/whoami.ts")).whoami(call.context, call.caller, call.given);
      },
    },
    updateTaskTool,
  ],
};
