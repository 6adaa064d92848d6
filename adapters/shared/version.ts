import { type Argv, describeExit, start } from "./child.ts";

export const VERSION_TIMEOUT_MS = 8000;

/** Asks a CLI for its version. One that is slow to say is still installed. */
export async function versionOf(program: Argv, remedy: string): Promise<string | undefined> {
  const timeout = AbortSignal.timeout(VERSION_TIMEOUT_MS);
  const child = start({ argv: [...program, "--version"], cwd: process.cwd(), input: "", remedy }, timeout);
  let version: string | undefined;
  child.stdout.on("data", (chunk) => {
    version ??= /\d+\.\d+[\w.+-]*/.exec(String(chunk))?.[0];
  });
  const exit = await child.ended;
  if (exit.code === 0 || timeout.aborted) return version;
  throw new Error(`${describeExit(`"${program.join(" ")} --version"`, exit)}\n${remedy}`);
}
