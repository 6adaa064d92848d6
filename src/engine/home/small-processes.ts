// The clock, the courier and the notifier. A home has at most one of each, which holds the lock of its name.
import { closeSync } from "node:fs";
import { dirname } from "node:path";
import { detach, entryPoint } from "../../platform/detach.ts";
import { makeDirectory } from "../../platform/durable.ts";
import { tryLock } from "../../platform/lock.ts";
import { type Home, lockPath } from "./home.ts";

const INHERITED_LOCK_FD = 3;

/** Does nothing where it runs already. A password goes in `env`, since anybody can read a process's arguments. */
export async function wakeSmallProcess(
  home: Home,
  name: "clock" | "courier" | "notifier",
  env?: NodeJS.ProcessEnv,
): Promise<void> {
  const path = lockPath(home, name);
  makeDirectory(dirname(path));
  const lock = tryLock(path);
  if (lock)
    await detach([...entryPoint(name), home.path, home.queue], [lock.fd], { env }).finally(lock.release);
}

/** For such a process as it leaves: from now on another can be woken. */
export const releaseOwnLock = (): void => closeSync(INHERITED_LOCK_FD);
