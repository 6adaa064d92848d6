import * as z from "zod";
import type { Reader, Run } from "../shared/agent-cli.ts";
import { authFailure, sessionLost, usageLimit } from "../shared/failures.ts";
import { Failure, report } from "../shared/protocol.ts";
import { silentWait } from "../shared/silent-wait.ts";
import { describeCall } from "../shared/tool-call.ts";
import { sinceLastRun } from "../shared/usage.ts";
import { resetTime } from "./reset-time.ts";

/** Long, because nothing shows while the model thinks after a retry that succeeded. */
const SILENT_WAIT_MS_MAX = 600_000;

const text = z.string().nullish();

const item = z.object({
  type: z.string(),
  status: text,
  text,
  command: text,
  server: text,
  tool: text,
  query: text,
  changes: z.array(z.object({ path: z.string() })).nullish(),
  error: z.object({ message: z.string() }).nullish(),
});

const totals = z.object({ input_tokens: z.number(), output_tokens: z.number() });

export const events = z.discriminatedUnion("type", [
  z.object({ type: z.literal("thread.started"), thread_id: z.string() }),
  z.object({ type: z.literal(["item.started", "item.completed"]), item }),
  z.object({ type: z.literal("error"), message: z.string() }),
  z.object({ type: z.literal("turn.completed"), usage: totals.optional().catch(undefined) }),
  z.object({ type: z.literal("turn.failed"), error: z.object({ message: z.string() }) }),
]);

function callOf({ type, command, changes, server, tool, query }: z.infer<typeof item>): string {
  if (type === "command_execution") return describeCall("shell", { command });
  if (type === "file_change")
    return describeCall("patch", { path: changes?.map(({ path }) => path).join(", ") });
  if (type === "web_search") return describeCall(type, { pattern: query });
  return type === "mcp_tool_call" ? `${server}.${tool}` : "";
}

function failureOf(message: string): Failure {
  if (/status:? 401|Missing environment variable|(?:log|sign) in again/i.test(message)) {
    return authFailure(message, '"codex login"');
  }
  if (/status:? 429|usage limit|quota exceeded/i.test(message))
    return usageLimit(message, resetTime(message, new Date()));
  return new Failure("agent_error", message);
}

export function reader(run: Run): Reader<z.infer<typeof events>> {
  const wait = silentWait(run, SILENT_WAIT_MS_MAX);
  let thread: string | undefined;
  let reply = "";
  let ending: string | Failure | undefined;

  function onCompleted(done: z.infer<typeof item>) {
    if (done.type === "agent_message") {
      reply = done.text ?? "";
      report.progress("message", reply);
    } else if (done.status === "declined" || /approval|rejected/.test(done.error?.message ?? "")) {
      report.progress("denied", callOf(done));
    }
  }

  function onTotals(usage: z.infer<typeof totals>) {
    report.usage({
      input_tokens: sinceLastRun(usage.input_tokens, run.session_state, "input_tokens"),
      output_tokens: sinceLastRun(usage.output_tokens, run.session_state, "output_tokens"),
    });
    if (thread) run.inSession(thread, usage);
  }

  return {
    event(event) {
      wait.end();
      switch (event.type) {
        case "thread.started":
          thread = event.thread_id;
          return run.inSession(thread);
        case "item.started":
          return report.progress("tool", callOf(event.item));
        case "item.completed":
          return onCompleted(event.item);
        case "error": // A retry. Only turn.failed is fatal.
          if (failureOf(event.message).reason === "usage_limit") wait.begin(event.message);
          return report.progress("message", event.message);
        case "turn.completed":
          ending = reply;
          return event.usage && onTotals(event.usage);
        case "turn.failed":
          ending = failureOf(event.error.message);
      }
    },
    stderr(line) {
      // A refused patch shows nowhere else.
      report.progress("denied", /patch rejected.*/.exec(line)?.[0] ?? "");
    },
    end: ({ stderr }) => (!thread && /no rollout found/.test(stderr) ? sessionLost(run.session_id) : ending),
  };
}
