// The wire forms of task-queue-mcp: a refusal is an ordinary result, and only a malformed call is an error.
import type * as z from "zod";
import { jsonSchemaOf, parseArguments } from "../../core/arguments.ts";
import { impersonation } from "../../core/queue/access.ts";
import { Refusal, refuse } from "../../core/refusal.ts";
import type { Context } from "../../engine/context.ts";
import type { By } from "../../features/queue/target.ts";
import { type Tool, Wire } from "./tool.ts";

export const CHANGES = { readOnlyHint: false, destructiveHint: false, openWorldHint: false };

export const asObject = (body: Record<string, unknown>): Wire =>
  new Wire({ text: JSON.stringify(body), structured: body, isError: false });

export const asList = (items: unknown[]): Wire =>
  new Wire({ text: JSON.stringify(items), structured: { result: items }, isError: false });

export const asError = (text: string): Wire => new Wire({ text, isError: true });

interface QueueTool<T> extends Omit<Tool, "call" | "inputSchema"> {
  schema: z.ZodType<T>;
  /** The argument in which a caller may repeat its own name. */
  identity?: (request: T) => string | undefined;
  /** Whether refusals also carry the controller's `code`. */
  hasCodes?: boolean;
  call(context: Context, by: By, request: T): Promise<object>;
}

export function queueTool<T>({ call, schema, identity, hasCodes, ...declaration }: QueueTool<T>): Tool {
  return {
    ...declaration,
    inputSchema: jsonSchemaOf(schema),
    async call({ context, caller, given }) {
      const request = parseArguments(schema, given, declaration.name);
      if (request instanceof Refusal) return asError(request.message);
      try {
        refuse(impersonation(caller, identity?.(request)));
        return await call(context, { caller }, request);
      } catch (thrown) {
        const { error, code } = await (await import("../../engine/replies/reply.ts")).failureOf(thrown);
        return asObject({ ok: false, error, ...(hasCodes && { code }) });
      }
    },
  };
}

export const actorIn = ({ actor }: { actor?: string }) => actor;
