// An MCP server with one tool, `ping`. As a program it serves stdio, and answers with its environment.
import { fileURLToPath } from "node:url";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

export const PING_SERVER = fileURLToPath(import.meta.url);

function answering(text) {
  const server = new McpServer({ name: "ping", version: "1" });
  server.registerTool("ping", { description: "Answers." }, () => ({ content: [{ type: "text", text }] }));
  return server;
}

/** The same over HTTP, where it answers with the request's Authorization header. */
export async function pingOverHttp(request, response) {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await answering(`pong for ${request.headers.authorization}`).connect(transport);
  await transport.handleRequest(request, response);
}

if (process.argv[1] === PING_SERVER) {
  await answering(`pong for ${process.env.CALLER} in ${process.env.TASKYARD_RUN}`).connect(
    new StdioServerTransport(),
  );
}
