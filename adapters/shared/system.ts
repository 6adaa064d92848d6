// What differs between operating systems, as far as an adapter meets it.

import type { ChildProcess } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import { noteTree, procTable, psTable } from "./process-tree.ts";
import { scratchFile } from "./scratch.ts";
import { findOnWindows } from "./windows-commands.ts";
import { windowsCommand } from "./windows-program.ts";

interface System {
  hasProgram(name: string): boolean;
  /** What to spawn so that each argument arrives as it is. */
  command(argv: string[]): { argv: string[]; isVerbatim?: boolean };
  /** Notes a live child's tree, which is lost once the child exits, and returns what signals all that is left. */
  noteTree(child: ChildProcess): (signal: NodeJS.Signals) => void;
  /** A command line that runs `argv` with `env`, and shows neither. */
  launcher(name: string, argv: string[], env: Record<string, string>): [string, ...string[]];
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

const linux: System = {
  hasProgram(name) {
    const folders = name.includes("/") ? [""] : (process.env.PATH ?? "").split(delimiter);
    return folders.some((folder) => isExecutable(resolve(folder, name)));
  },
  command: (argv) => ({ argv }),
  noteTree: (child) => noteTree(child, procTable),
  launcher(name, argv, env) {
    const exports = Object.entries(env).map(([key, value]) => `export ${quoted(`${key}=${value}`)}\n`);
    return ["/bin/sh", scratchFile(`${name}.sh`, `${exports.join("")}exec ${argv.map(quoted).join(" ")}\n`)];
  },
};

const macos: System = { ...linux, noteTree: (child) => noteTree(child, psTable) };

const windows: System = {
  hasProgram: (name) => findOnWindows(name) !== undefined,
  command: windowsCommand,
  // There are no signals: any ends the child at once. The supervisor's job object holds the rest.
  noteTree: (child) => () => void child.kill(),
  launcher(name, words, env) {
    const { argv, isVerbatim } = windowsCommand(words);
    const script = `
      const [[program, ...args], env, windowsVerbatimArguments] = ${JSON.stringify([argv, env, isVerbatim ?? false])};
      const options = { env: { ...process.env, ...env }, stdio: "inherit", windowsVerbatimArguments };
      process.exit(require("child_process").spawnSync(program, args, options).status ?? 1);`;
    return [process.execPath, scratchFile(`${name}.cjs`, script)];
  },
};

const SYSTEMS: Partial<Record<NodeJS.Platform, System>> = { linux, darwin: macos, win32: windows };

export const system = SYSTEMS[process.platform] ?? macos;
