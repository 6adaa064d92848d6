// What a launched agent does: reports each status in its arguments, through the MCP server that it was offered.
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const { PUPPET_NOTES, FORGE_TASK_ID: task_id } = process.env;
const starts = readFileSync(`${PUPPET_NOTES}/starts.jsonl`, "utf8").trim().split("\n").map(JSON.parse);
const server = starts.findLast((start) => start.task_id === task_id).mcp_servers["task-queue"];
const client = new Client({ name: "launched", version: "1" });
await client.connect(
  server.url
    ? new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers: server.headers } })
    : new StdioClientTransport(server),
);
for (const status of process.argv.slice(2))
  await client.callTool({ name: "update_task", arguments: { task_id, status, output: "Built" } });
await client.close();
