import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Home } from "./home.ts";

/** Config files are not read by a shell, so a `~` in them arrives as it was typed. */
export const expandHome = (path: string): string => path.replace(/^~(?=[\\/]|$)/, homedir());

export function locateHome(named: string | undefined, env = process.env): Home {
  const queue = env.TASK_QUEUE_DIR || undefined;
  const absolute = (path: string) => resolve(expandHome(path));
  const path = absolute(named || env.TASKYARD_HOME || join(queue ?? homedir(), ".taskyard"));
  return {
    path,
    queue: queue ? absolute(queue) : join(path, "queue"),
    store: env.TASKYARD_STORE || undefined,
  };
}
