import { existsSync } from "node:fs";
import { join } from "node:path";
import { RUN_VARIABLE } from "../core/run/environment.ts";
import { secretsIn } from "../core/run/secrets.ts";
import { writeDurably, writeUnsynced } from "../platform/durable.ts";
import { onceThereIsRoom } from "../platform/full-disk.ts";
import { system } from "../platform/system.ts";
import { ringBell } from "./bell.ts";
import { doChore } from "./chore-job.ts";
import { FILES } from "./folder.ts";
import type { JobSpec } from "./job-spec.ts";
import { jobVariables } from "./job-variables.ts";
import { doRun } from "./run-job.ts";
import { RunLog } from "./run-log.ts";
import { enterSandbox } from "./sandbox.ts";
import { SupervisedShell } from "./shell.ts";

const STOP_POLL_MS = 100;

/** Aborts on a cancel, on a signal, and when the home is deleted from under the run. */
function watchForStop(folder: string): AbortSignal {
  const stop = new AbortController();
  const look = () => {
    if (existsSync(join(folder, FILES.stop)) || !existsSync(folder)) stop.abort();
  };
  setInterval(look, STOP_POLL_MS).unref();
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => stop.abort());
  look();
  return stop.signal;
}

/** The starter has synced only the record. Were this mark lost, work that had begun would pass for not started. */
function markLaunch(folder: string): void {
  const [launched, prompt] = [join(folder, FILES.launched), join(folder, FILES.prompt)];
  writeUnsynced(launched, JSON.stringify({ supervisor: process.pid }));
  const parents = ["..", "../..", "../../.."].map((up) => join(folder, up));
  system.sync([...[prompt].filter(existsSync), launched, folder, ...parents]);
}

/** Makes this process the one that answers for all that it starts from now on. */
export function becomeSupervisor(spec: JobSpec) {
  // Everything that this process starts, git included, gets the run's environment and mark.
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, spec.env);
  system.watchDescendants(spec.env[RUN_VARIABLE] ?? "", spec.folder);
  system.keepAwake();

  const cancelled = watchForStop(spec.folder);
  const log = new RunLog(
    spec.runFolder,
    secretsIn(spec.env),
    spec.job.kind === "review" ? spec.folder : undefined,
  );
  return { spec, log, cancelled, shell: new SupervisedShell(spec, log, cancelled) };
}

/** From now on each command has the job's ports, and its sandbox if it has one. */
export async function enterJob(spec: JobSpec): Promise<void> {
  Object.assign(process.env, await jobVariables(spec));
  await enterSandbox(spec);
}

/** Does the job and durably writes its outcome. */
export async function supervise(spec: JobSpec): Promise<void> {
  const tools = becomeSupervisor(spec);
  const { log, cancelled } = tools;
  const tie = system.whyNotDetached();
  if (tie) log.say(tie);
  await onceThereIsRoom(() => markLaunch(spec.folder), cancelled);
  const { job } = spec;
  await enterJob(spec);
  const ending = job.kind === "run" ? await doRun(job, tools) : await doChore(job, tools);
  // A session is kept as it is, or it could not be resumed.
  const outcome = { ...log.masked(ending), ...("session" in ending && { session: ending.session }) };
  await onceThereIsRoom(() => writeDurably(join(spec.folder, FILES.outcome), JSON.stringify(outcome)));
  ringBell(spec.home, spec.uuid);
}
