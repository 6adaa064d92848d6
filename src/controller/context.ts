import type { Config } from "../core/config.ts";
import { type Environment, inheritable } from "../core/environment.ts";
import { openFileStore } from "../store/files/file-store.ts";
import type { Store } from "../store/store.ts";
import { configReader } from "./config-file.ts";
import { configPath, type Home, openHome } from "./home.ts";
import { type Log, log } from "./log.ts";

/** What every use case works with. A process opens one. */
export interface Context {
  home: Home;
  homeId: string;
  store: Store;
  /** Throws a refusal while config.yml is wrong. */
  config(): Config;
  /** What a run that this process asks for inherits. */
  env: Environment;
  log: Log;
}

export async function openContext(home: Home, quiet = false): Promise<Context> {
  const homeId = openHome(home);
  const store = openFileStore({
    queue: home.queue,
    home: home.path,
    log: (message) => quiet || log("warn", message),
  });
  return { home, homeId, store, config: configReader(configPath(home)), env: inheritable(process.env), log };
}

/** How long a wait lets its caller know that it lives, and how the caller ends it. */
export interface Waiting {
  signal?: AbortSignal;
  onProgress?(message: string): void;
}
