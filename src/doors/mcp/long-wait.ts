// A wait longer than clients allow a call, through MCP's Tasks extension: the call returns a handle, which the
// client polls. A handle is a document in the store, and each poll is one look, so it outlives any server.

import { randomUUID } from "node:crypto";
import { WAIT_S_DEFAULT, WAIT_S_MAX } from "../../core/limits.ts";
import { UUID } from "../../core/names.ts";
import { Refusal } from "../../core/refusal.ts";
import { iso } from "../../core/time.ts";
import {
  type CallToolResult,
  type DetailedTask,
  loadTasksExtension,
  type ServerContext,
  type TaskStore,
} from "../../platform/mcp-sdk.ts";
import type { OpenSession } from "./tool.ts";

const KIND = "waits";
const POLL_MS = 1000;
/** How long after its end a wait can still be read. */
const KEPT_MS = 3_600_000;

interface Wait {
  by: string;
  query: object;
  until: number;
  handle: DetailedTask;
}

const hasTimedOut = ({ structuredContent }: CallToolResult) =>
  (structuredContent as { timed_out?: boolean }).timed_out === true;

function waitsIn(session: OpenSession, look: (query: object) => Promise<CallToolResult>): TaskStore {
  /** Another caller's wait reads as none. */
  async function find(id: string): Promise<Wait | undefined> {
    const { context, caller } = await session();
    const wait = UUID.test(id) ? ((await context.store.documents.get(KIND, id)) as Wait) : undefined;
    return wait?.by === caller.name ? wait : undefined;
  }

  /** The first ending stands. */
  async function end(
    id: string,
    ending: { status: "cancelled" } | { status: "completed"; result: CallToolResult },
  ) {
    const { store } = (await session()).context;
    return store.withLock(KIND, async () => {
      const wait = (await store.documents.get(KIND, id)) as Wait | undefined;
      if (wait?.handle.status !== "working") return wait?.handle;
      const handle: DetailedTask = { ...wait.handle, ...ending, lastUpdatedAt: iso(await store.now()) };
      await store.documents.put(KIND, id, { ...wait, handle });
      return handle;
    });
  }

  return {
    async create({ context: asked }) {
      const { query, seconds } = asked as { query: object; seconds: number };
      const { context, caller } = await session();
      const { documents } = context.store;
      const now = await context.store.now();
      for (const [id, wait] of await documents.list(KIND))
        if ((wait as Wait).until + KEPT_MS < now) await documents.delete(KIND, id);
      const handle: DetailedTask = {
        taskId: randomUUID(),
        status: "working",
        createdAt: iso(now),
        lastUpdatedAt: iso(now),
        ttlMs: Math.ceil(seconds * 1000) + KEPT_MS,
        pollIntervalMs: POLL_MS,
      };
      const wait: Wait = { by: caller.name, query, until: now + seconds * 1000, handle };
      await documents.put(KIND, handle.taskId, wait);
      return handle;
    },
    async get(id) {
      const wait = await find(id);
      if (wait?.handle.status !== "working") return wait?.handle;
      const result = await look(wait.query);
      const goesOn = hasTimedOut(result) && (await (await session()).context.store.now()) < wait.until;
      return goesOn ? wait.handle : end(id, { status: "completed", result });
    },
    /** A wait asks for no input. */
    update: async (id) => (await find(id)) !== undefined,
    /** Ends the wait, and leaves the work alone. */
    cancel: async (id) =>
      (await find(id)) !== undefined && (await end(id, { status: "cancelled" })) !== undefined,
  };
}

/** `ask` answers one call of `agent_query`. */
export async function longWaits(session: OpenSession, ask: (given: object) => Promise<CallToolResult>) {
  const { TasksExtension, declaresTasksExtension } = await loadTasksExtension();
  const look = (query: object) => ask({ ...query, wait_s: 0 });
  const extension = new TasksExtension(waitsIn(session, look));

  /** Undefined for a call of `agent_query` that is no long wait, or whose client has no such extension. */
  async function answer(given: unknown, request: ServerContext): Promise<CallToolResult | undefined> {
    if (!declaresTasksExtension(request)) return undefined;
    const { parseArguments } = await import("../../core/arguments.ts");
    const { querySchema } = await import("../../core/task/requests.ts");
    const query = parseArguments(querySchema, given, "agent_query");
    if (query instanceof Refusal || query.action !== "wait") return undefined;
    const seconds = query.wait_s ?? WAIT_S_MAX;
    if (seconds <= WAIT_S_DEFAULT) return undefined;
    const result = await look(query);
    return hasTimedOut(result) ? extension.create(request, { context: { query, seconds } }) : result;
  }
  return { extension, answer };
}
