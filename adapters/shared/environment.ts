import { SCRATCH_PREFIX } from "./scratch.ts";

/** What agent CLIs set for their own children. A CLI that inherits these takes itself for part of that session. */
const ENCLOSING_AGENT = new Set([
  "CLAUDECODE",
  "CLAUDE_CODE_ENTRYPOINT",
  "CLAUDE_CODE_SESSION_ID",
  "CLAUDE_CODE_SSE_PORT",
  "CODEX_SANDBOX",
  "CODEX_SANDBOX_NETWORK_DISABLED",
  "CODEX_THREAD_ID",
  "GEMINI_CLI",
  "GEMINI_CLI_IN_SHELL",
  "GEMINI_CLI_NESTED_SESSION",
  "GEMINI_CLI_NO_RELAUNCH",
  "OPENCODE",
  "OPENCODE_PID",
]);

/** Our environment, less what an enclosing agent CLI, or the adapter of an enclosing run, put there. */
export function inheritedEnv(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(
    ([name, value]) => !ENCLOSING_AGENT.has(name) && !value?.includes(SCRATCH_PREFIX),
  );
  return Object.fromEntries(kept);
}
