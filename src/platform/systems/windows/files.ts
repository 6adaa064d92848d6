import { closeSync, fstatSync, fsyncSync, openSync, renameSync } from "node:fs";
import { errnoOf } from "../../../core/refusal.ts";
import { bootTime } from "../boot-time.ts";
import type { Files, Lock } from "../contract.ts";
import { api, failure, INVALID_HANDLE, longPath } from "./api.ts";
import { exposure, makePrivate } from "./privacy.ts";

const [GENERIC_READ, GENERIC_WRITE] = [0x80000000, 0x40000000];
const SHARE_READ_AND_DELETE = 1 | 4;
const [OPEN_EXISTING, OPEN_ALWAYS] = [3, 4];
const ERROR_SHARING_VIOLATION = 32;
const RENAME_MS_MAX = 10_000;
const PAUSE_MS_MAX = 100;

/**
 * A LockFileEx lock belongs to one process, so handing it over would leave a gap. A handle that denies others
 * writing does so for as long as any copy of it lives, also a child's. So the holder opens the file for writing,
 * and a probe for reading, both denying writers. A scanner that reads the file never passes for a holder.
 */
function lock(path: string, kind: "exclusive" | "probe"): Lock | undefined {
  const [access, how] = kind === "probe" ? [GENERIC_READ, OPEN_EXISTING] : [GENERIC_WRITE, OPEN_ALWAYS];
  const handle = api().CreateFileW(longPath(path), access, SHARE_READ_AND_DELETE, null, how, 0, 0);
  if (handle === INVALID_HANDLE) {
    const errno = api().GetLastError();
    if (errno === ERROR_SHARING_VIOLATION) return undefined;
    throw failure("CreateFileW", errno, path);
  }
  const fd = api().uv_open_osfhandle(handle);
  return { fd, release: () => closeSync(fd) };
}

function syncOne(path: string): void {
  let fd: number | undefined;
  try {
    // Windows flushes only what is open for writing.
    fd = openSync(path, "r+");
    fsyncSync(fd);
  } catch (error) {
    // NTFS can flush a directory. Other file systems, and folders that we may not write, refuse.
    const isRefused = ["EISDIR", "EINVAL", "EPERM", "EBUSY", "ENOTSUP"].includes(errnoOf(error));
    if (!isRefused || (fd !== undefined && fstatSync(fd).isFile())) throw error;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

/** It fails while a reader or a virus scanner has either file open. */
function rename(from: string, to: string): void {
  const deadline = performance.now() + RENAME_MS_MAX;
  for (let pauseMs = 1; ; pauseMs = Math.min(pauseMs * 2, PAUSE_MS_MAX)) {
    try {
      renameSync(from, to);
      return;
    } catch (error) {
      if (!["EPERM", "EACCES", "EBUSY"].includes(errnoOf(error)) || performance.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseMs);
    }
  }
}

export const files: Files = {
  lock,
  sync(paths) {
    for (const path of paths) syncOne(path);
  },
  rename,
  // While a directory is being deleted, whoever uses it is denied access, and not told that it is gone.
  removeIfEmpty() {},
  bootId: bootTime,
  makePrivate,
  exposure,
};
