// Codex, through `codex exec`.
import { serveAgentCli } from "../shared/agent-cli.ts";
import { toml } from "../shared/toml.ts";
import { mcpConfig } from "./mcp.ts";
import { events, reader } from "./stream.ts";

// Codex confines commands where the other CLIs list them, so at `edit` the checks need no rule.
const SANDBOX = { "read-only": "read-only", edit: "workspace-write", full: "danger-full-access" };

serveAgentCli({
  program: "codex",
  npmPackage: "@openai/codex",
  events,
  reader,
  command({ grant, cwd, model, identity, session_id, mcp_servers }) {
    const mcp = mcpConfig(mcp_servers);
    const config = [
      'approval_policy="never"',
      ...mcp.config,
      ...(identity ? [`developer_instructions=${toml(identity)}`] : []),
    ];
    return {
      args: [
        ...["exec", "--json", "--skip-git-repo-check", "-C", cwd, "--sandbox", SANDBOX[grant.level]],
        ...config.flatMap((entry) => ["-c", entry]),
        ...(model ? ["-m", model] : []),
        // Flags after `resume` are refused.
        ...(session_id ? ["resume", session_id] : []),
        "-",
      ],
      env: mcp.env,
      // A resumed thread keeps the instructions of its first run until it is compacted.
      preface: session_id && identity,
    };
  },
});
