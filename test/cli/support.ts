import { execa, execaSync } from "execa";
import { expect, onTestFinished } from "vitest";
import { shellLine } from "../../src/core/text.ts";
import { CLI, script } from "../support/yard.ts";

/** Runs a command with `--json`. Its stdout must be one reply and nothing else. */
export async function json(yard, ...args) {
  const { stdout, stderr, exitCode } = await yard.cli([...args, "--json"]);
  expect(stderr).toBe("");
  return { exitCode, ...JSON.parse(stdout) };
}

/** The arguments that run the puppet through those steps. */
export const puppet = (id, ...steps) => ["run", script(...steps), "--id", id, "--backend", "puppet"];

export const progress = (text) => ({ emit: { type: "progress", kind: "message", text } });

/** Gathers what a stream writes, for `expect.poll`. */
export function heard(stream) {
  let text = "";
  stream.on("data", (chunk) => {
    text += chunk;
  });
  return () => text;
}

export const NO_TERMINAL = "util-linux's `script` is needed for a pseudo-terminal";
export const hasTerminal = /util-linux/.test(
  execaSync("script", ["--version"], { reject: false }).stdout ?? "",
);

/** Runs the CLI at a pseudo-terminal. */
export function atTerminal(yard, args, env = {}) {
  const line = `exec ${shellLine([process.execPath, CLI, ...args])}`;
  const child = execa("script", ["-qec", line, "/dev/null"], {
    cwd: yard.work,
    env: { ...yard.env, TERM: "xterm-256color", ...env },
    extendEnv: false,
    reject: false,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  const screen = heard(child.stdout);
  return {
    screen,
    shows: (text) => expect.poll(screen).toContain(text),
    type: (keys) => child.stdin.write(keys),
    exitCode: async () => (await child).exitCode,
  };
}
