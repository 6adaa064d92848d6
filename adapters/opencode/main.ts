// OpenCode, through `opencode run`.
import { serveAgentCli } from "../shared/agent-cli.ts";
import { configEnv } from "./config.ts";
import { events, reader } from "./stream.ts";

serveAgentCli({
  program: "opencode",
  npmPackage: "opencode-ai",
  events,
  reader,
  command: (job) => ({
    args: [
      // Failed model requests show only in the log.
      ...["run", "--format", "json", "--print-logs", "--log-level", "ERROR", "--dir", job.cwd],
      ...(job.grant.level === "full" ? ["--auto"] : []),
      ...(job.model ? ["-m", job.model] : []),
      ...(job.session_id ? ["--session", job.session_id] : []),
    ],
    env: configEnv(job),
  }),
});
