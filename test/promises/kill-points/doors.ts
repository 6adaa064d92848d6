// A new process for a request, in which either that process or its supervisor runs under strace.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { execa } from "execa";
import { CLI } from "../../support/yard.ts";

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Command lines that stand in for `node`. */
export const LAUNCHERS = {
  caller: (_yard, args) => ["strace", ...args, process.execPath],
  /** A supervisor is started with its starter's `execPath`. */
  supervisor({ root }, args) {
    const [node, preload] = ["traced-node", "preload.cjs"].map((name) => join(root, name));
    const command = ["/usr/bin/env", `PATH=${process.env.PATH}`, "strace", ...args, process.execPath];
    writeFileSync(node, `#!/bin/sh\nexec ${command.map(quoted).join(" ")} "$@"\n`, { mode: 0o755 });
    writeFileSync(preload, `process.execPath = ${JSON.stringify(node)};`);
    return [process.execPath, "--require", preload];
  },
};

/** The reply, or undefined where the process died first. */
export async function askOnce(yard, { tool, args, as = [], cli }, [command, ...before] = [process.execPath]) {
  const place = { cwd: yard.work, env: yard.env };
  if (cli) {
    const options = { ...place, extendEnv: false, reject: false };
    const { stdout } = await execa(command, [...before, CLI, "--json", ...cli], options);
    return stdout ? JSON.parse(stdout) : undefined;
  }
  const client = new Client({ name: "test", version: "1" });
  let hasEnded = false;
  client.onclose = () => {
    hasEnded = true;
  };
  try {
    const server = { command, args: [...before, CLI, "serve", ...as], ...place, stderr: "ignore" };
    await client.connect(new StdioClientTransport(server));
    return (await client.callTool({ name: tool, arguments: args })).structuredContent;
  } catch (error) {
    if (hasEnded) return undefined;
    throw error;
  } finally {
    await client.close();
  }
}
