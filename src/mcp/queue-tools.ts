import type { ToolSet } from "./tool.ts";

export const queueTools: ToolSet = { instructions: "", tools: [] };
