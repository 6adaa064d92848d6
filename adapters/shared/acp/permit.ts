import { realpathSync } from "node:fs";
import { resolve, sep } from "node:path";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { allowsCommand } from "../grant.ts";
import type { Job } from "../job.ts";

export const changesFiles = ({ kind }: ToolCallUpdate) =>
  kind === "edit" || kind === "delete" || kind === "move";

/** Whether the job's grant covers a call that the agent asks about. */
export function permits({ grant, cwd, mcp_servers }: Job, call: ToolCallUpdate): boolean {
  if (grant.level === "full" || ["read", "search", "think"].includes(call.kind ?? "")) return true;
  if (changesFiles(call))
    return grant.level === "edit" && (call.locations ?? []).every(({ path }) => isInside(cwd, path));
  if (call.kind === "execute") return allowsCommand(grant, commandOf(call));
  return (call.kind ?? "other") === "other" && Object.keys(mcp_servers).some((name) => isToolOf(name, call));
}

function isInside(cwd: string, path: string): boolean {
  return [resolve(cwd), realpathSync(cwd)].some((root) => resolve(root, path).startsWith(root + sep));
}

/** Gemini gives the command only as the title. */
function commandOf({ rawInput, title }: ToolCallUpdate): string {
  const command = (rawInput as { command?: unknown } | null | undefined)?.command ?? title;
  return typeof command === "string" ? command : "";
}

/** The protocol does not say whose tool it is: agents write `mcp__server__tool`, `server_tool` or `tool (server MCP Server)`. */
function isToolOf(server: string, { name, title }: ToolCallUpdate): boolean {
  return new RegExp(`^(?:mcp_+)?${server}_|\\(${server} MCP Server\\)$`).test(name ?? title ?? "");
}
