import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bareEnv, fromRoot, runAdapter, tempDir } from "./run-adapter.ts";

export const CLIS = ["claude", "codex", "gemini", "opencode"];

export const recording = (cli: string, name: string) => fromRoot(`test/recordings/${cli}/${name}`);

export const linesOf = (cli: string, name: string) =>
  readFileSync(`${recording(cli, name)}.jsonl`, "utf8")
    .split("\n")
    .filter(Boolean);

/** A recording of our own making, from lines of text or events. */
export function stream(lines: (string | object)[], meta = {}): string {
  const path = join(tempDir(), "stream");
  writeFileSync(
    `${path}.jsonl`,
    lines.map((line) => (typeof line === "string" ? line : JSON.stringify(line))).join("\n"),
  );
  writeFileSync(`${path}.meta.json`, JSON.stringify(meta));
  return path;
}

/** `settings.program` for a CLI that plays this recording. */
export const player = (path: string) => [
  process.execPath,
  fromRoot("test/adapters/support/replay.mjs"),
  path,
];

/** Runs an adapter on a recording. `call` is how the CLI was started, if it was. */
export async function replay(cli: string, path: string, request = {}, extraEnv = {}) {
  const env = bareEnv({ REPLAY_CALL: join(tempDir(), "call.json"), ...extraEnv });
  const run = await runAdapter(
    cli,
    { ...request, settings: { program: player(path), ...request.settings } },
    env,
  );
  const call = existsSync(env.REPLAY_CALL) ? JSON.parse(readFileSync(env.REPLAY_CALL, "utf8")) : undefined;
  return { ...run, call, env };
}
