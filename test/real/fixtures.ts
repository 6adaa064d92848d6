// What the mock model answers. The first fixture that matches a request wins.
import { CLIS, type Cli } from "./support/tools.ts";

const usage = { prompt_tokens: 100, completion_tokens: 10, input_tokens: 100, output_tokens: 10 };

/** A tool that each CLI offers at every permission level, and the others never do. */
const TELLTALE = { claude: "Read", codex: "exec_command", gemini: "read_file", opencode: "read" };

export type Call = (cli: Cli) => { name: string; arguments: object };

export const shell =
  (command: string): Call =>
  (cli) =>
    ({
      claude: { name: "Bash", arguments: { command } },
      codex: { name: "exec_command", arguments: { cmd: command, yield_time_ms: 30_000 } },
      gemini: { name: "run_shell_command", arguments: { command } },
      opencode: { name: "bash", arguments: { command } },
    })[cli];

/** Creates a file of one line. */
export const write =
  (path: string, line: string): Call =>
  (cli) =>
    ({
      claude: { name: "Write", arguments: { file_path: path, content: `${line}\n` } },
      codex: shell(
        `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch\nEOF\n`,
      )(cli),
      gemini: { name: "write_file", arguments: { file_path: path, content: `${line}\n` } },
      opencode: { name: "write", arguments: { filePath: path, content: `${line}\n` } },
    })[cli];

export const mcpTool =
  (server: string, tool: string, input = {}): Call =>
  (cli) =>
    ({
      claude: { name: `mcp__${server}__${tool}`, arguments: input },
      codex: { name: `mcp__${server}__${tool}`, arguments: input },
      gemini: { name: `mcp_${server}_${tool}`, arguments: input },
      opencode: { name: `${server}_${tool}`, arguments: input },
    })[cli];

/** A reply in text, which counts 100 input and 10 output tokens unless told otherwise. */
export const says = (content: string, inputTokens = 100) => ({
  content,
  usage: { ...usage, prompt_tokens: inputTokens, input_tokens: inputTokens },
});

/** Fixtures for every CLI: when the prompt holds `word`, the model makes these calls, and then says "Done." */
export const onWord = (word: string, ...calls: Call[]) =>
  CLIS.map((cli) => ({
    match: { userMessage: word, toolName: TELLTALE[cli], hasToolResult: false },
    response: { toolCalls: calls.map((call) => call(cli)), usage },
  }));

/** Fixtures for one CLI: whatever it is asked, the model makes these calls, one a turn. */
export const inTurns = (cli: Cli, ...calls: Call[]) =>
  calls.map((call, sequenceIndex) => ({
    match: { toolName: TELLTALE[cli], sequenceIndex },
    response: { toolCalls: [call(cli)], usage },
  }));

const fails = (word: string, status: number, message: string, type: string) => ({
  match: { userMessage: word },
  response: { error: { message, type }, status, retryAfter: 1 },
});

/** Writes its pid to slow.pid, then runs for a minute. */
const SLOW_COMMAND = `node -e 'require("fs").writeFileSync("slow.pid", String(process.pid)); setTimeout(Date, 60000)'`;

export const STOCK_FIXTURES = [
  { match: { hasToolResult: true }, response: says("Done.") },
  ...onWord("MOCK_WRITE", write("hello.txt", "hello")),
  ...onWord("MOCK_SLOW", shell(SLOW_COMMAND)),
  fails("MOCK_401", 401, "Invalid API key", "authentication_error"),
  fails("MOCK_429", 429, "Rate limit exceeded", "rate_limit_error"),
  { match: {}, response: says("Hello from the mock.") },
];
