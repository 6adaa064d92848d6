// pueue runs shell commands under one daemon.
import { equal } from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { newFolder } from "../lib/cleanup.mjs";
import { cleanEnvironment, run, start } from "../lib/processes.mjs";
import { msOf, until } from "../lib/sampling.mjs";
import { fromCondaForge } from "./install.mjs";

const VERSION = "4.0.3";
/** The daemon looks at its jobs this often, so samples must begin at every point of that cycle. */
const CYCLE_MS = 300;

export const name = `pueue ${VERSION}`;

/** Starts a daemon, and returns a sampler of the time from `pueue add true` until it is done. */
export async function trivialJob() {
  const bin = fromCondaForge("pueue", VERSION);
  const cwd = newFolder();
  const place = { cwd, env: { ...cleanEnvironment(cwd), XDG_RUNTIME_DIR: cwd } };
  const pueue = (...args) => run([join(bin, "pueue"), ...args], place);
  start([join(bin, "pueued")], place);
  await until(() => readdirSync(cwd).some((file) => file.endsWith(".socket")));
  return async (round) => {
    await sleep((round * 113) % CYCLE_MS);
    return msOf(async () => {
      const id = pueue("add", "--print-task-id", "true").trim();
      const done = await until(() => JSON.parse(pueue("status", "--json")).tasks[id].status.Done);
      equal(done.result, "Success");
    });
  };
}
