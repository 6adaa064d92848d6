// Compiling is half of a start. So the build runs one task, and keeps the code that V8 compiled for it.
// Another version of Node finds no cache under its name, and compiles as usual.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const SUPERVISOR_WAIT_MS = 10_000;
const KEEP_CODE = `process.on("exit", () => {
  fs.writeFileSync(cache + process.pid, script.createCachedData());
  fs.renameSync(cache + process.pid, cache);
});
`;

const launcher = (name, extra) => `#!/usr/bin/env node
const fs = require("node:fs");
const filename = __dirname + "/lib/${name}.js";
const cache = [filename, process.version, process.platform, process.arch, "cache"].join(".");
const script = new (require("node:vm").Script)(fs.readFileSync(filename).toString(), {
  filename,
  cachedData: fs.existsSync(cache) ? fs.readFileSync(cache) : undefined,
});
${extra}script.runInThisContext()(require, require("node:url").pathToFileURL(__filename).href);
`;

async function rehearse(home) {
  const backends = { trivial: { adapter: "command", settings: { argv: ["true"] } } };
  writeFileSync(join(home, "config.yml"), JSON.stringify({ backends }));
  const [command, cli] = [process.execPath, resolve("dist/cli.js")];
  const place = { cwd: home, env: { HOME: home, TASKYARD_HOME: home, PATH: "/usr/bin:/bin" } };

  const client = new Client({ name: "build", version: "1" });
  try {
    await client.connect(new StdioClientTransport({ command, args: [cli, "serve"], ...place }));
    await client.listTools();
    const task = { id: "rehearsal", prompt: "Nothing", backend: "trivial", wait_s: 30 };
    await client.callTool({ name: "agent_submit", arguments: task });
  } finally {
    await client.close();
  }
  execFileSync(command, [cli, "list"], { ...place, stdio: "pipe" });
  // The supervisor ends a moment after its task.
  const signal = AbortSignal.timeout(SUPERVISOR_WAIT_MS);
  while (!readdirSync("dist/lib").some((name) => /^supervisor.*cache$/.test(name)))
    await sleep(10, undefined, { signal });
}

export async function writeLaunchers(names) {
  const write = (extra) => {
    for (const name of names) writeFileSync(`dist/${name}.js`, launcher(name, extra), { mode: 0o755 });
  };
  const home = mkdtempSync(join(tmpdir(), "taskyard-build-"));
  write(KEEP_CODE);
  await rehearse(home).catch((error) => console.warn(`Taskyard will start more slowly: ${error.message}`));
  write("");
  rmSync(home, { recursive: true, force: true });
}
