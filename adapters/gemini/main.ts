// Gemini CLI, headless.
import { dirname } from "node:path";
import { serveAgentCli } from "../shared/agent-cli.ts";
import type { Job } from "../shared/job.ts";
import { scratchFile } from "../shared/scratch.ts";
import { policyArgs } from "./policy.ts";
import { events, LOGIN, reader } from "./stream.ts";

// Not `plan` for read-only: the agent can leave that mode by itself, and is then in `yolo`.
const MODE = { "read-only": "default", edit: "auto_edit", full: "yolo" };

const commonArgs = (job: Job) => [
  ...["--skip-trust", "--approval-mode", MODE[job.grant.level]],
  ...policyArgs(job),
  // The GEMINI.md of each included folder is read at every start and after a compaction.
  ...(job.identity
    ? ["--include-directories", dirname(scratchFile("identity/GEMINI.md", job.identity))]
    : []),
  ...(job.model ? ["-m", job.model] : []),
];

serveAgentCli({
  program: "gemini",
  npmPackage: "@google/gemini-cli",
  events,
  reader,
  command: (job) => ({
    args: [
      "--output-format",
      "stream-json",
      ...commonArgs(job),
      ...(job.session_id ? ["--resume", job.session_id] : []),
    ],
  }),
  // Headless Gemini takes MCP servers only from the user's own settings. Over ACP it takes them for
  // one session, and keeps that session in the same store.
  detour(job, { argv, remedy }, stop) {
    if (Object.keys(job.mcp_servers).length === 0) return undefined;
    return import("../shared/acp/run.ts").then(({ runOverAcp }) =>
      runOverAcp(
        { ...job, model: null, identity: null },
        { argv: [...argv, "--acp", ...commonArgs(job)], remedy, login: LOGIN },
        stop,
      ),
    );
  },
});
