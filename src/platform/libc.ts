import { fstatSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { Refusal } from "../core/refusal.ts";

const LIBRARIES: Partial<Record<NodeJS.Platform, string>> = {
  linux: "libc.so.6",
  darwin: "libSystem.B.dylib",
};

/** Why Taskyard cannot run on that platform, if it cannot. */
export function platformProblem(platform = process.platform): string | undefined {
  if (LIBRARIES[platform]) return undefined;
  return platform === "win32"
    ? "Taskyard does not run on native Windows. Install WSL (`wsl --install`) and run it there, beside your agent CLIs."
    : `Taskyard runs on Linux and macOS, not on ${platform}.`;
}

/** At exit koffi syncs stdout and stderr, and hangs if that fails, as it can for a file on a full disk. */
function letGoOfOutputFiles(dup2: (from: number, to: number) => void): void {
  const files = [1, 2].filter((fd) => fstatSync(fd).isFile());
  // Node prints a crash after the exit event.
  if (files.includes(2)) process.on("uncaughtExceptionMonitor", (error) => console.error(error));
  process.once("exit", () => {
    for (const fd of files) dup2(openSync("/dev/null", "w"), fd);
  });
}

function load() {
  const library = LIBRARIES[process.platform];
  if (!library) throw new Refusal("store_unavailable", platformProblem() ?? "");
  const koffi: typeof import("koffi") = createRequire(import.meta.url)("koffi");
  const c = koffi.load(library);
  letGoOfOutputFiles(c.func("int dup2(int, int)"));
  return {
    errno: (): number => koffi.errno(),
    flock: c.func("int flock(int, int)") as (fd: number, operation: number) => number,
    waitpid: c.func("int waitpid(int, void *, int)") as (pid: number, status: null, flags: number) => number,
    /** Linux only. */
    prctl: (option: number, value: number): number =>
      c.func("int prctl(int, unsigned long, unsigned long, unsigned long, unsigned long)")(
        option,
        value,
        0,
        0,
        0,
      ),
  };
}

let loaded: ReturnType<typeof load> | undefined;

/** Loaded on first use, since it costs half of Node's own start-up. */
export function libc(): ReturnType<typeof load> {
  loaded ??= load();
  return loaded;
}
