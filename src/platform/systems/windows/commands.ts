// A Windows program gets one line of text and splits it itself, and cmd and Git's sh each do so in their own way.

import { homedir } from "node:os";
import { win32 } from "node:path";
import {
  batchLine,
  CMD_FLAGS,
  findOnWindows,
  inSystem,
  isBatch,
  isFile,
} from "../../../../adapters/shared/windows-commands.ts";
import type { Commands, Invocation } from "../contract.ts";

const { basename, dirname, join } = win32;

/** `bin\sh.exe`, which also puts Git's tools on PATH. Git itself is in `cmd`, `bin` or `mingw64\bin`. */
function gitShell(): string | undefined {
  const git = findOnWindows("git");
  return git && ["..", "..\\.."].map((up) => join(dirname(git), up, "bin\\sh.exe")).find(isFile);
}

const verbatim = (program: string, args: string[]): Invocation => ({
  program,
  args,
  options: { windowsHide: true, windowsVerbatimArguments: true, argv0: `"${program}"` },
});

function invocation([name = "", ...args]: string[]): Invocation {
  const program = findOnWindows(name) ?? name;
  const file = basename(program).toLowerCase();
  if (isBatch(file)) return invocation([inSystem("cmd.exe"), ...CMD_FLAGS, batchLine([program, ...args])]);
  if (file === "cmd.exe" && args.slice(0, -1).join() === CMD_FLAGS.join())
    return verbatim(program, [...CMD_FLAGS, `"${args.at(-1)}"`]);
  // Within quotes it reads \\ as \ everywhere, and not only before a quote.
  if (file === "sh.exe")
    return verbatim(
      program,
      args.map((argument) => `"${argument.replace(/[\\"]/g, "\\$&")}"`),
    );
  // Not detached: with no console to inherit, each program below it would open a window.
  return { program, args, options: { windowsHide: true } };
}

function shell(command: string): string[] {
  const sh = gitShell();
  // With the space, since it reads no escapes in an argument that starts with a drive letter.
  if (sh) return [sh, "-c", "--", ` ${command}`];
  // cmd would run the first line, and pass over the others without a word.
  const lines = command.split(/\r?\n/).filter((line) => line.trim());
  return [inSystem("cmd.exe"), ...CMD_FLAGS, lines.join("&& ")];
}

/** PowerShell takes its arguments for script, so the texts go in as literals. */
function notice(title: string, body: string): string[] {
  const literal = (text: string) => `'${text.replace(/['\u2018-\u201b]/g, "$&$&")}'`;
  const script = `
    Add-Type -AssemblyName System.Windows.Forms, System.Drawing
    $icon = New-Object System.Windows.Forms.NotifyIcon
    $icon.Icon = [System.Drawing.SystemIcons]::Information
    $icon.Visible = $true
    $icon.ShowBalloonTip(5000, ${literal(title)}, ${literal(body || title)}, 'Info')
    Start-Sleep -Seconds 5
    $icon.Dispose()`;
  const encoded = Buffer.from(script, "utf16le").toString("base64");
  return [
    inSystem("WindowsPowerShell\\v1.0\\powershell.exe"),
    "-NoProfile",
    "-NonInteractive",
    "-EncodedCommand",
    encoded,
  ];
}

export const commands: Commands = {
  invocation,
  takesAnyArgument: (name) => !isBatch(findOnWindows(name) ?? ".cmd"),
  shell,
  // Not `start`, since cmd would read the link.
  browser: (link) => [inSystem("rundll32.exe"), "url.dll,FileProtocolHandler", link],
  notice,
  settingsFolder: () => process.env.APPDATA || join(homedir(), "AppData", "Roaming"),
};
