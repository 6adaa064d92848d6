import { messageOf, Refusal } from "../../core/refusal.ts";
import { ifPresent, makeDirectory } from "../../platform/durable.ts";
import { type Lock, tryLock, waitForLock } from "../../platform/lock.ts";
import { SHARED_DIRECTORY } from "./folder.ts";

async function holding<T>(lock: Lock, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } finally {
    lock.release();
  }
}

/** The files in `.locks/`. A task's is named by its UUID, as the Python server expects. */
export class Locks {
  constructor(
    private readonly directory: string,
    private readonly waitMs: number,
  ) {}

  async hold<T>(name: string, work: () => T | Promise<T>): Promise<T> {
    const path = this.#pathOf(name);
    const lock = this.#try(path) ?? (await waitForLock(path, AbortSignal.timeout(this.waitMs)));
    if (lock) return holding(lock, work);
    throw new Refusal(
      "store_unavailable",
      `The lock ${path} was still held after ${this.waitMs / 1000} s. ` +
        "Try again, or stop the process that holds it (`lsof` names it).",
    );
  }

  /** Undefined, with nothing done, if the lock is held. */
  async holdIfFree<T>(name: string, work: () => Promise<T>): Promise<T | undefined> {
    const lock = this.#try(this.#pathOf(name));
    return lock && holding(lock, work);
  }

  #pathOf(name: string): string {
    return `${this.directory}/${name}.lock`;
  }

  #try(path: string): Lock | undefined {
    try {
      const first = ifPresent(() => ({ lock: tryLock(path) }));
      if (first) return first.lock;
      makeDirectory(this.directory, SHARED_DIRECTORY);
      return tryLock(path);
    } catch (error) {
      const step = "Check the disk and the directory's permissions, then try again";
      throw new Refusal("store_unavailable", `The store cannot take a lock: ${messageOf(error)}. ${step}.`);
    }
  }
}
