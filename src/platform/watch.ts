import { type FSWatcher, watch } from "node:fs";

/** Undefined where the directory is missing, or the system has no watches left. */
export function watchDirectory(path: string, onName: (name: string) => void): FSWatcher | undefined {
  try {
    const watcher = watch(path, { persistent: false }, (_, name) => onName(name ?? ""));
    return watcher.on("error", () => watcher.close());
  } catch {
    return undefined;
  }
}
