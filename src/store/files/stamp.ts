// What tells that a file has changed, without reading it.
import { type Stats, statSync } from "node:fs";
import { ifPossible } from "./failure.ts";

/** File times are coarse, so a file this young could change again and keep its stamp. */
const YOUNG_MS = 20;

export type Stamp = [inode: number, size: number, modifiedMs: number, changedMs: number];

/** None for a file that must be read again. */
export const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats, readAt: number): Stamp | undefined =>
  Math.abs(readAt - ctimeMs) > YOUNG_MS ? [ino, size, Math.trunc(mtimeMs), Math.trunc(ctimeMs)] : undefined;

export function stillHas(path: string, stamp: Stamp): boolean {
  const stats = ifPossible(() => statSync(path));
  return (
    stats?.ino === stamp[0] &&
    stats.size === stamp[1] &&
    Math.trunc(stats.mtimeMs) === stamp[2] &&
    Math.trunc(stats.ctimeMs) === stamp[3]
  );
}
