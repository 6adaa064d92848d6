import type { ToolSet } from "./tool.ts";

export const teamTools: ToolSet = { instructions: "", tools: [] };
