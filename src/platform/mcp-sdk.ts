// The only module that imports the MCP SDK, so that its successor can replace it in one place.
export { Server } from "@modelcontextprotocol/sdk/server/index.js";
export { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
export {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type Tool as ListedTool,
} from "@modelcontextprotocol/sdk/types.js";

// What a stdio server does not need is loaded on demand.
export const loadClient = () => import("@modelcontextprotocol/sdk/client/index.js");
export const loadStdioClient = () => import("@modelcontextprotocol/sdk/client/stdio.js");
export const loadHttpClient = () => import("@modelcontextprotocol/sdk/client/streamableHttp.js");
export const loadHttpServer = () => import("@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js");
