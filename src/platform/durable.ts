// Synchronous on purpose: each step takes well under a millisecond, less than a trip to the thread pool.

import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errnoOf } from "../core/refusal.ts";
import { system } from "./system.ts";

export const syncDirectory = (path: string): void => system.sync([path]);

/** Like `mkdir -p`, and each new directory survives a power cut. */
export function makeDirectory(path: string, mode = 0o700): void {
  const first = mkdirSync(path, { recursive: true, mode });
  if (!first) return;
  const parents = [];
  for (let made = path; made.length >= first.length; made = dirname(made)) parents.push(dirname(made));
  system.sync(parents);
}

function replace(path: string, data: string | Uint8Array, options: { mode: number; flush: boolean }): void {
  const temporary = join(dirname(path), `.${randomUUID()}.tmp`);
  try {
    writeFileSync(temporary, data, options);
    system.rename(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Readers see the old content or the new, and the new is on disk when this returns. */
export function writeDurably(path: string, data: string | Uint8Array, mode = 0o600): void {
  replace(path, data, { mode, flush: true });
  syncDirectory(dirname(path));
}

/** Readers see it whole. Until `system.sync` has had it and its directory, a power cut may lose or empty it. */
export const writeUnsynced = (path: string, data: string | Uint8Array, mode = 0o600): void =>
  replace(path, data, { mode, flush: false });

/** Undefined where the file, or a directory on its way, does not exist. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errnoOf(error) === "ENOENT") return undefined;
    throw error;
  }
}

/** For files that only Taskyard writes, and writes whole. */
export const readJson = <T>(path: string): T | undefined =>
  ifPresent(() => JSON.parse(readFileSync(path, "utf8")) as T);
