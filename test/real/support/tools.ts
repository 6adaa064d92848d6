import { join, resolve } from "node:path";

export const CLIS = ["claude", "codex", "gemini", "opencode"] as const;
export type Cli = (typeof CLIS)[number];

/** Where test/real/run.sh installs the agent CLIs and the mock model. */
export const TOOLS_BIN = join(resolve(process.env.TASKYARD_TOOLS ?? ".tools/agents"), "node_modules/.bin");

/** `settings.argv` for the `acp` adapter. */
export const ACP_ARGV = { gemini: ["gemini", "--acp", "--skip-trust"], opencode: ["opencode", "acp"] };
