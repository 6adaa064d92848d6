// Tells a home's waiting processes that a job has its outcome. One of them applies it in a few milliseconds, where
// the supervisor must first load the store and the rules. It is only a hint: a wait also looks by itself.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { watchDirectory } from "../platform/watch.ts";

const PREFIX = ".ended-";

export function ringBell(home: string, uuid: string): void {
  const path = join(home, PREFIX + uuid);
  try {
    writeFileSync(path, "");
    rmSync(path);
  } catch {
    // The disk is full, or the home is gone.
  }
}

/** Returns the way to stop listening. */
export function onBell(home: string, listener: (uuid: string) => void): () => void {
  const watcher = watchDirectory(
    home,
    (name) => name.startsWith(PREFIX) && listener(name.slice(PREFIX.length)),
  );
  return () => watcher?.close();
}
