// Claude Code, through `claude -p`.
import { serveAgentCli } from "../shared/agent-cli.ts";
import type { Job } from "../shared/job.ts";
import { scratchFile } from "../shared/scratch.ts";
import { events, reader } from "./stream.ts";

function permissionArgs({ grant }: Job): string[] {
  // dontAsk obeys the user's own allow rules, so the tools that write are taken away too.
  if (grant.level === "read-only") return ["--permission-mode", "dontAsk", "--tools", "Read,Glob,Grep"];
  // Claude refuses to bypass permissions as root.
  if (grant.level === "full" && process.getuid?.() !== 0) return ["--permission-mode", "bypassPermissions"];
  return ["--permission-mode", "acceptEdits"];
}

/** These go in a file: --allowedTools splits its value, so a check could smuggle in a second rule. */
function allowRules({ grant, mcp_servers }: Job): string[] {
  const commands = [...grant.exact, ...grant.prefixes.map((prefix) => `${prefix} *`)];
  return [
    ...commands.map((command) => `Bash(${command.replace(/[()]/g, "\\$&")})`),
    ...(grant.level === "full" ? ["Bash", "Read", "Edit", "Write", "WebFetch", "WebSearch"] : []),
    ...Object.keys(mcp_servers).map((name) => `mcp__${name}`),
  ];
}

function mcpArgs({ mcp_servers, grant }: Job): string[] {
  const servers = Object.entries(mcp_servers).map(([name, server]) => [
    name,
    { type: "url" in server ? "http" : "stdio", ...server },
  ]);
  const config = { mcpServers: Object.fromEntries(servers) };
  return [
    ...(servers.length > 0 ? ["--mcp-config", scratchFile("mcp.json", config)] : []),
    // The user's own servers may have tools that write.
    ...(grant.level === "read-only" ? ["--strict-mcp-config"] : []),
  ];
}

function identityArgs({ identity }: Job): string[] {
  if (!identity) return [];
  // With a snapshot, a resumed session keeps the system prompt of its first run.
  return [
    "--append-system-prompt-file",
    scratchFile("identity.md", identity),
    "--system-prompt-snapshot",
    "off",
  ];
}

serveAgentCli({
  program: "claude",
  npmPackage: "@anthropic-ai/claude-code",
  events,
  reader,
  command: (job) => ({
    args: [
      ...["-p", "--output-format", "stream-json", "--verbose", "--permission-prompts", "none"],
      ...permissionArgs(job),
      ...["--settings", scratchFile("settings.json", { permissions: { allow: allowRules(job) } })],
      ...mcpArgs(job),
      ...identityArgs(job),
      ...(job.model ? ["--model", job.model] : []),
      ...(job.session_id ? ["--resume", job.session_id] : []),
    ],
  }),
});
