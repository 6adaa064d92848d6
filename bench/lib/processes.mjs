// Starting programs in a clean environment, and what /proc tells of them.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { atEnd } from "./cleanup.mjs";
import { PATIENCE_MS, until } from "./sampling.mjs";

/** Linux reports CPU time in hundredths of a second. */
const TICK_MS = 10;

export const cleanEnvironment = (HOME) => ({ HOME, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` });

export const onPath = (...names) =>
  names.flatMap((name) => process.env.PATH.split(delimiter).map((dir) => join(dir, name))).find(existsSync);

/** Runs a program to its end, and returns its output. */
export const run = ([command, ...args], { cwd, env }) =>
  execFileSync(command, args, { cwd, env, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity });

/** Starts a program that stays. `says` waits for a pattern in its output. */
export function start([command, ...args], { cwd, env }) {
  const child = spawn(command, args, { cwd, env });
  const exit = once(child, "exit");
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (chunk) => {
      output += chunk;
    });
  function kill() {
    child.kill("SIGKILL");
    return exit;
  }
  function find(pattern) {
    if (child.exitCode !== null || child.killed) throw new Error(`${command} has ended: ${output}`);
    return pattern.exec(output);
  }
  atEnd(kill);
  return { pid: child.pid, kill, says: (pattern) => until(() => find(pattern), 1) };
}

/** The SDK's client on that transport. `call` throws unless the tool succeeds. */
export async function clientOn(transport) {
  const client = new Client({ name: "bench", version: "1" });
  const patiently = { timeout: PATIENCE_MS };
  atEnd(() => client.close());
  await client.connect(transport, patiently);
  return {
    pid: transport.pid,
    close: () => client.close(),
    listTools: () => client.listTools(undefined, patiently),
    async call(name, args = {}) {
      const reply = await client.callTool({ name, arguments: args }, undefined, patiently);
      if (reply.isError || reply.structuredContent?.ok === false)
        throw new Error(`${name} failed: ${reply.content[0]?.text}`);
      return reply.structuredContent ?? reply.content[0].text;
    },
  };
}

export const startServer = ([command, ...args], { cwd, env }) =>
  clientOn(new StdioClientTransport({ command, args, cwd, env, stderr: "ignore" }));

/** Empty once the process has gone. */
export function procFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

const megabytes = (text, field) => new RegExp(`^${field}:\\s+(\\d+) kB`, "m").exec(text)?.[1] / 1024;

export const pssMb = (pid) => megabytes(procFile(pid, "smaps_rollup"), "Pss");

/** NaN once the process has ended. */
export const peakRssMb = (pid) => megabytes(procFile(pid, "status"), "VmHWM");

/** With that of the children that it has waited for. */
export function cpuMs(pid) {
  const fields = procFile(pid, "stat").split(") ").at(-1).split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + ticks * TICK_MS, 0);
}
