// The servers and teammates of a soak. Each comes back after it is killed.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
const PROBE = new URL("probe.mjs", import.meta.url).href;
const CALL_MS_MAX = 120_000;

class Member {
  /** A `steady` member is never killed, and is measured instead. */
  constructor(soak, name, args, { steady = false } = {}) {
    Object.assign(this, { soak, name, steady, samples: join(soak.root, `${name}.samples`) });
    this.args = [...(steady ? ["--expose-gc", "--import", PROBE] : []), CLI, ...args];
    this.options = { cwd: soak.root, env: { ...soak.env, SOAK_SAMPLES: this.samples } };
    this.life = this.start();
  }

  /** Nothing that a soak does gives a process cause to complain, or to end. */
  watch(life, stderr) {
    createInterface({ input: stderr }).on("line", (line) => this.soak.fault(`${this.name} said: ${line}`));
    life.ended.then(() => life.isKilled || this.soak.fault(`${this.name} ended by itself`));
    return life;
  }

  async signal(name) {
    const life = await this.life;
    if (!life.isKilled) process.kill(life.pid, name);
  }

  async stop() {
    const life = await this.life;
    life.isKilled = true;
    life.kill();
    await life.ended;
  }

  async killAndRestart() {
    this.life = this.stop().then(() => this.start());
    await this.life;
  }
}

export class Server extends Member {
  async start() {
    const { args, options } = this;
    const transport = new StdioClientTransport({
      command: process.execPath,
      args,
      ...options,
      stderr: "pipe",
    });
    const client = new Client({ name: "soak", version: "1" });
    const ended = new Promise((resolve) => {
      client.onclose = resolve;
    });
    await client.connect(transport, { timeout: CALL_MS_MAX });
    const kill = () => transport.pid && process.kill(transport.pid, "SIGKILL");
    return this.watch({ client, pid: transport.pid, ended, kill }, transport.stderr);
  }

  /** Repeats a call whose server was killed under it, as a client would. */
  async call(name, args) {
    const life = await this.life;
    try {
      const reply = await life.client.callTool({ name, arguments: args }, undefined, {
        timeout: CALL_MS_MAX,
      });
      this.soak.count("calls");
      return reply.structuredContent;
    } catch (error) {
      if (!life.isKilled || this.soak.isOver) throw error;
      this.soak.count("calls cut off");
      return this.call(name, args);
    }
  }
}

export class Loop extends Member {
  async start() {
    const child = spawn(process.execPath, this.args, { ...this.options, stdio: ["ignore", "pipe", "pipe"] });
    const life = { pid: child.pid, ended: once(child, "exit"), kill: () => child.kill("SIGKILL") };
    this.watch(life, child.stderr);
    await Promise.race([once(child.stdout, "data"), life.ended]);
    child.stdout.resume();
    return life;
  }
}

export function hireCrew(soak) {
  const work = (name, backend, options) =>
    new Loop(
      soak,
      name,
      ["work", "--as", name, "--role", "looper", "--backend", backend, "--idle-timeout", "0"],
      options,
    );
  const claimer = (name) =>
    new Server(soak, name, ["serve", "--as", name, "--role", "claimer", "--tools", "team"]);
  return {
    servers: ["steady-server", "server-2", "server-3"].map(
      (name, index) => new Server(soak, name, ["serve"], { steady: index === 0 }),
    ),
    loops: [work("steady-loop", "adapter", { steady: true }), work("loop-2", "cli")],
    claimers: [claimer("claimer-1"), claimer("claimer-2")],
  };
}
