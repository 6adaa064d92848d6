// flock(2) is the one kind of lock that excludes Python's fcntl.flock, and that dies with its holder.
import { closeSync, constants, openSync } from "node:fs";
import { constants as os } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { libc } from "./libc.ts";

const SHARED = 1;
const EXCLUSIVE = 2;
const NO_WAIT = 4;
const POLL_MS_MAX = 20;

export interface Lock {
  /** A child that inherits it holds the lock too. */
  fd: number;
  /** Closes our copy and never unlocks, so that a child's copy goes on holding. */
  release(): void;
}

function attempt(path: string, flags: number, mode: number): Lock | undefined {
  const fd = openSync(path, flags, 0o666);
  if (libc().flock(fd, mode | NO_WAIT) === 0) return { fd, release: () => closeSync(fd) };
  const errno = libc().errno();
  closeSync(fd);
  if (errno === os.errno.EWOULDBLOCK) return undefined;
  throw new Error(`flock failed on ${path} with errno ${errno}; the file system must support flock(2)`);
}

/** Each call opens the file anew, so that callers in one process exclude each other too. */
export const tryLock = (path: string): Lock | undefined =>
  attempt(path, constants.O_RDONLY | constants.O_CREAT, EXCLUSIVE);

/** Polls, so that a lock held elsewhere stalls nothing else. Undefined once `signal` is aborted. */
export async function waitForLock(path: string, signal: AbortSignal): Promise<Lock | undefined> {
  for (let pauseMs = 1; !signal.aborted; pauseMs = Math.min(pauseMs * 2, POLL_MS_MAX)) {
    const lock = tryLock(path);
    if (lock) return lock;
    await sleep(pauseMs);
  }
  return undefined;
}

/** Probes with a shared lock, so that two probes never take each other for the holder. */
export function isLocked(path: string): boolean {
  try {
    const probe = attempt(path, constants.O_RDONLY, SHARED);
    probe?.release();
    return !probe;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return false;
    throw error;
  }
}
