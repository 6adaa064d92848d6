// Reading and sorting a long board would cost a claim more than its write, so a process keeps the list.
// The list holds while the stamp that it was read under stands, and whoever adds a mark removes that stamp.
import { randomUUID } from "node:crypto";
import { readFileSync, unlinkSync, writeFileSync } from "node:fs";
import { ifPresent } from "../../platform/durable.ts";
import { ifPossible } from "./failure.ts";

const LONG = 100;

const stampPath = (directory: string): string => `${directory}.listed`;
const readStamp = (directory: string) => ifPossible(() => readFileSync(stampPath(directory), "utf8"));

export function outdateLists(directory: string): void {
  ifPresent(() => unlinkSync(stampPath(directory)));
}

export class LongLists<T> {
  readonly #kept = new Map<string, { stamp?: string; items: Set<T> }>();

  /** Lacks nothing, but may hold what has been removed since. The caller deletes what it finds gone. */
  of(directory: string, read: () => T[]): Set<T> {
    const kept = this.#kept.get(directory);
    if (kept?.stamp && kept.stamp === readStamp(directory)) return kept.items;
    // The stamp comes first, so that a mark which the reading misses is sure to remove it.
    if (kept) ifPossible(() => writeFileSync(stampPath(directory), randomUUID(), { flag: "wx" }));
    const stamp = kept && readStamp(directory);
    const items = new Set(read());
    if (items.size >= LONG) this.#kept.set(directory, { stamp, items });
    else this.#kept.delete(directory);
    return items;
  }
}
