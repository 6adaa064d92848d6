// How Windows finds a program, and what a batch file can be given. `src/platform` uses this too, since an adapter
// may import nothing of `src`.
import { statSync } from "node:fs";
import { win32 } from "node:path";

const { extname, join, resolve } = win32;
const EXTENSIONS = [".exe", ".com", ".cmd", ".bat"];
export const CMD_FLAGS = ["/d", "/s", "/c"];

export const isFile = (path: string) => statSync(path, { throwIfNoEntry: false })?.isFile() === true;
export const inSystem = (path: string) => join(process.env.SystemRoot ?? "C:\\Windows", "System32", path);
export const isBatch = (path: string) => /\.(cmd|bat)$/i.test(path);

/** On PATH alone. Windows would look in the working directory first, where a task may have left anything. */
export function findOnWindows(name: string): string | undefined {
  const folders = /[\\/]/.test(name)
    ? ["."]
    : (process.env.PATH ?? "").replaceAll('"', "").split(";").filter(Boolean);
  const extensions = EXTENSIONS.includes(extname(name).toLowerCase()) ? [""] : EXTENSIONS;
  return folders
    .flatMap((folder) => extensions.map((extension) => resolve(folder, name + extension)))
    .find(isFile);
}

function forBatch(argument: string): string {
  if (/["%!\r\n]/.test(argument))
    throw new Error(
      'a .cmd or .bat file cannot be given " % ! or a line break; name the program that it starts',
    );
  return `"${argument.replace(/\\+$/, "$&$&")}"`;
}

/** The one argument with which cmd runs a batch file. */
export const batchLine = (argv: string[]): string => argv.map(forBatch).join(" ");
