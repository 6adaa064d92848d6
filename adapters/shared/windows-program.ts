// npm installs a CLI on Windows as a .cmd file, and cmd would read our arguments as commands. So we read the file,
// and start the program that it would have started.

import { readFileSync } from "node:fs";
import { win32 } from "node:path";
import { batchLine, CMD_FLAGS, findOnWindows, inSystem, isBatch, isFile } from "./windows-commands.ts";

const { basename, dirname, join } = win32;
/** By npm for a package and for itself, by pnpm and corepack, and by yarn. Any other file may do more. */
const GENERATED = /^CALL :find_dp0|^:: Created by npm|^@?IF EXIST "%~dp0\\node\.exe"|^@"%~dp0[^"]*" +%\*/im;

/** The words that a generated .cmd file in `folder` puts before its own arguments. */
export function shimWords(text: string, folder: string): string[] | undefined {
  const line = text.split(/\r?\n/).find((one) => one.trimEnd().endsWith("%*"));
  if (!line || !GENERATED.test(text)) return undefined;
  const settings = [...text.matchAll(/^\s*@?SET "(\w+)=(.*)"/gim)].reverse();
  const values = new Map(settings.map(([, name = "", value = ""]) => [name, value]));
  const expand = (word: string) =>
    word
      .replace(/%(\w+)%/g, (whole, name) => values.get(name) ?? whole)
      .replace(/^(?:%~dp0|%dp0%)(.*)/, (_, rest) => join(folder, rest));
  const command = line.replace(/^endLocal .* & (?=")|^\s*@?/, "");
  const words = [...command.matchAll(/"([^"]*)"|(\S+)/g)].map(([, quoted, bare]) => quoted ?? bare ?? "");
  return words.slice(0, -1).map(expand);
}

/** What to spawn. `isVerbatim` says that the arguments are quoted already. */
export function windowsCommand([name = "", ...args]: string[]): { argv: string[]; isVerbatim?: boolean } {
  const program = findOnWindows(name) ?? name;
  if (!isBatch(program)) return { argv: [program, ...args] };
  const [first, ...rest] = shimWords(readFileSync(program, "utf8"), dirname(program)) ?? [];
  if (first) {
    // A shim prefers an interpreter that lies beside it, and else takes the one on PATH.
    const interpreter = isFile(first) ? first : basename(first, ".exe");
    const isOurNode = interpreter === "node" && !findOnWindows("node");
    return windowsCommand([isOurNode ? process.execPath : interpreter, ...rest, ...args]);
  }
  return {
    argv: [inSystem("cmd.exe"), ...CMD_FLAGS, `"${batchLine([program, ...args])}"`],
    isVerbatim: true,
  };
}
