import { statSync } from "node:fs";
import { Refusal } from "../../core/refusal.ts";

const isSystemError = (error: unknown): error is NodeJS.ErrnoException =>
  error instanceof Error && "syscall" in error;

export function unavailable(error: unknown): never {
  if (!isSystemError(error)) throw error;
  const isFull = ["ENOSPC", "EDQUOT", "EFBIG"].includes(error.code ?? "");
  const step = isFull ? "Free some disk space" : "Check the disk and the directory's permissions";
  throw new Refusal("store_unavailable", `The store failed: ${error.message}. ${step}, then try again.`);
}

/** The same function, refusing with `store_unavailable` where the file system fails. */
export const guarded =
  <Arguments extends unknown[], T>(work: (...args: Arguments) => T | Promise<T>) =>
  async (...args: Arguments): Promise<T> => {
    try {
      return await work(...args);
    } catch (error) {
      return unavailable(error);
    }
  };

/** For upkeep that a later call makes up for, and whose failure must not fail this one. */
export function ifPossible<T>(upkeep: () => T): T | undefined {
  try {
    return upkeep();
  } catch (error) {
    if (isSystemError(error)) return undefined;
    throw error;
  }
}

/** Cheaper than the error of a failed read. Unlike `existsSync`, it never takes a failing disk for an answer. */
export const isThere = (path: string): boolean => statSync(path, { throwIfNoEntry: false }) !== undefined;
