// Checks everything that a run depends on. No check needs another to pass in order to say what it sees.

import { existsSync } from "node:fs";
import type { Config } from "../../../core/config/config.ts";
import { type Diagnosis, type Finding, failed, findingsOf, ok, skipped } from "../../../core/finding.ts";
import { messageOf } from "../../../core/refusal.ts";
import { configReader } from "../../../engine/home/config-file.ts";
import { configPath, type Home } from "../../../engine/home/home.ts";
import { openContext } from "../../../engine/open-context.ts";
import { system } from "../../../platform/system.ts";
import { checkBackends } from "./backends.ts";
import { checkCheckouts } from "./checkouts.ts";
import { checkGit, checkUntracked } from "./git.ts";
import { checkLocks, checkPrivate, checkWritable } from "./places.ts";
import { checkRecords } from "./records.ts";
import { checkSandbox } from "./sandbox.ts";

function readConfig(home: Home): { config?: Config; diagnosis: Diagnosis } {
  const path = configPath(home);
  try {
    const config = configReader(path)();
    return { config, diagnosis: ok(existsSync(path) ? path : "none, so the defaults hold") };
  } catch (error) {
    return { diagnosis: failed(messageOf(error), "Correct the file, or move it away to use the defaults.") };
  }
}

async function checkStore(home: Home): Promise<Finding[]> {
  try {
    const context = await openContext(home, true);
    const checkAll = async () => [...(await checkRecords(context)), ...(await checkCheckouts(context))];
    return await checkAll().finally(() => context.store.close());
  } catch (error) {
    return findingsOf({
      tasks: failed(messageOf(error), "Mend the store, or name another with store in config.yml."),
    });
  }
}

/** A home that does not exist is not created, so that a mistyped `--home` shows. */
export async function diagnose(home: Home): Promise<Finding[]> {
  const places = { home: checkWritable(home.path), queue: checkWritable(home.queue) };
  const isUsable = Object.values(places).every(({ status }) => status !== "failed");
  const exists = existsSync(home.path);
  const { config, diagnosis } = readConfig(home);
  // Without a config to name the store, the usual one is still worth a look.
  const store = home.store ?? (config ? undefined : "files");
  // Before the home's mode is judged: opening an empty folder as a home makes it private.
  const records = isUsable && exists ? await checkStore({ ...home, store }) : [];
  const backends = config
    ? await checkBackends(config)
    : findingsOf({ backends: skipped("The config must load first.") });
  const basics = {
    ...places,
    ...(exists && isUsable && { privacy: checkPrivate(home), "version control": await checkUntracked(home) }),
    locks: isUsable ? await checkLocks(home) : skipped("The home and the queue must be writable first."),
    config: diagnosis,
    git: await checkGit(),
    shell: ok(`checks and setup run in ${system.shell("")[0]}`),
    sandbox: checkSandbox(config),
  };
  return [...findingsOf(basics), ...backends, ...records];
}
