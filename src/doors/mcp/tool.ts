import type { JsonSchema } from "../../core/arguments.ts";
import type { Caller } from "../../core/config/caller.ts";
import type { Context, Waiting } from "../../engine/context.ts";

/** Asked at each call, so that a broken config or store is that call's refusal, where the agent sees it. */
export type OpenSession = () => Promise<{ context: Context; caller: Caller }>;

export interface Call {
  context: Context;
  caller: Caller;
  /** As the client sent them. */
  given: unknown;
  waiting: Waiting;
  /** This server lives as long as its one client does, as on stdio. */
  lasting: boolean;
}

export interface Tool {
  name: string;
  description: string;
  inputSchema: JsonSchema;
  /** Clients ask their user before a call unless these say that it is harmless. */
  annotations: {
    readOnlyHint: boolean;
    destructiveHint: boolean;
    openWorldHint: boolean;
    idempotentHint?: boolean;
  };
  /** Gives the body of an `ok` reply, or a `Wire` to send as it is. It refuses by throwing. */
  call(call: Call): Promise<object>;
}

/** A result in a form other than the controller's. */
export class Wire {
  constructor(readonly result: { text: string; structured?: Record<string, unknown>; isError: boolean }) {}
}

export interface ToolSet {
  tools: Tool[];
  /** Clients cut the instructions of all sets together at 2 KB. */
  instructions: string;
}

export const READS = { readOnlyHint: true, destructiveHint: false, openWorldHint: false };
