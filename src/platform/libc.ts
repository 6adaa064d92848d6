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

function load() {
  const library = LIBRARIES[process.platform];
  if (!library) throw new Refusal("store_unavailable", platformProblem() ?? "");
  const koffi: typeof import("koffi") = createRequire(import.meta.url)("koffi");
  const c = koffi.load(library);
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
