import { SCRATCH_PREFIX } from "./scratch.ts";

/** What agent CLIs set for their children. A CLI that inherits these takes itself for part of that session. */
const ENCLOSING_AGENT = [
  /^(CLAUDECODE|CLAUDE_PID)$/,
  /^CLAUDE_CODE_(ENTRYPOINT|EXECPATH|SSE_PORT|SESSION_ID|SESSION_ATTENDED|(CHILD|MESSAGING|STARTER)_.*)$/,
  /^CODEX_(SESSION_ID|THREAD_ID|TOOL_CALL_ID|SANDBOX|SANDBOX_NETWORK_DISABLED)$/,
  /^GEMINI_CLI(_IN_SHELL|_NESTED_SESSION|_NO_RELAUNCH)?$/,
  /^OPENCODE(_PID)?$/,
];

/** Our environment, less what an enclosing agent CLI, or the adapter of an enclosing run, put there. */
export function inheritedEnv(): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(
    ([name, value]) => !ENCLOSING_AGENT.some((names) => names.test(name)) && !value?.includes(SCRATCH_PREFIX),
  );
  return Object.fromEntries(kept);
}
