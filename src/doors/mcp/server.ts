import { Refusal } from "../../core/refusal.ts";
import { VERSION } from "../../core/version.ts";
import type { Waiting } from "../../engine/context.ts";
import {
  type CallToolResult,
  type ListedTool,
  type McpRequestContext,
  McpServer,
  type Server,
  type ServerContext,
} from "../../platform/mcp-sdk.ts";
import { type OpenSession, type ToolSet, Wire } from "./tool.ts";

const QUERY_TOOL = "agent_query";

export interface ServerOptions {
  name: string;
  sets: ToolSet[];
  lasting?: boolean;
  session: OpenSession;
}

/** Clients differ in which of the two they give their model, so each holds the whole answer. */
function resultOf({ text, structured, isError }: Wire["result"]): CallToolResult {
  return { content: [{ type: "text", text }], structuredContent: structured, isError };
}

const wireOf = (reply: { ok: boolean }) => ({
  text: JSON.stringify(reply),
  structured: reply,
  isError: !reply.ok,
});

function waitingOf({ mcpReq }: ServerContext, progressToken: string | number | undefined): Waiting {
  const { signal } = mcpReq;
  if (progressToken === undefined) return { signal };
  let progress = 0;
  const onProgress = (message: string) => {
    const params = { progressToken, progress: ++progress, message };
    // A client that has gone needs no progress.
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
  return { signal, onProgress };
}

/** For one connection on stdio, or one request over HTTP. `era` is that of the client's protocol revision. */
export async function createServer(
  { name, sets, session, lasting = false }: ServerOptions,
  { era }: McpRequestContext,
): Promise<Server> {
  const tools = new Map(sets.flatMap((set) => set.tools).map((tool) => [tool.name, tool]));

  async function call(name: string, given: unknown, waiting: Waiting): Promise<CallToolResult> {
    try {
      const tool = tools.get(name);
      if (!tool)
        throw new Refusal(
          "invalid_input",
          `There is no tool ${name}. Use one of ${[...tools.keys()].join(", ")}.`,
        );
      const answer = await tool.call({ ...(await session()), given, waiting, lasting });
      return resultOf(answer instanceof Wire ? answer.result : wireOf({ ok: true, ...answer }));
    } catch (error) {
      return resultOf(wireOf(await (await import("../../engine/replies/reply.ts")).failureOf(error)));
    }
  }

  const waits =
    era === "modern" && tools.has(QUERY_TOOL)
      ? await (await import("./long-wait.ts")).longWaits(session, (given) => call(QUERY_TOOL, given, {}))
      : undefined;
  // The low-level server, which leaves our schemas and refusals as they are.
  const { server } = new McpServer(
    { name, version: VERSION },
    {
      instructions: sets.map((set) => set.instructions).join("\n\n"),
      extensions: waits && [waits.extension],
    },
  );

  server.registerCapabilities({ tools: {} });
  server.setRequestHandler("tools/list", () => ({
    tools: [...tools.values()].map(({ name, description, inputSchema, annotations }) => ({
      name,
      description,
      inputSchema: inputSchema as ListedTool["inputSchema"],
      annotations,
    })),
  }));
  server.setRequestHandler("tools/call", async ({ params }, request) => {
    const deferred = params.name === QUERY_TOOL ? await waits?.answer(params.arguments, request) : undefined;
    return deferred ?? call(params.name, params.arguments, waitingOf(request, params._meta?.progressToken));
  });
  return server;
}
