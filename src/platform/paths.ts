import { existsSync, realpathSync, statSync } from "node:fs";
import { resolve, toNamespacedPath } from "node:path";
import { errnoOf } from "../core/refusal.ts";

/** With links resolved, and in the letter case that the disk has: Node's own `realpathSync` keeps the typed one. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(toNamespacedPath(path));
  } catch (error) {
    // Windows has no answer on some drives, such as RAM disks, and Wine none for a long path.
    if (!["UNKNOWN", "EISDIR"].includes(errnoOf(error))) throw error;
    return realpathSync(path);
  }
}

/** With links resolved, so that two spellings of a directory are one. It may not exist. */
export function realDirectory(path: string): string {
  try {
    return realPath(path);
  } catch {
    return resolve(path);
  }
}

export const isDirectory = (path: string): boolean => existsSync(`${path}/`);

export const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
