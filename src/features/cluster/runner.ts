// `taskyard runner`: offers this machine's backends to a shared store, and does the runs that fit.

import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Caller, operatorOnly } from "../../core/config/caller.ts";
import type { Machine } from "../../core/gate/machines.ts";
import { parseRunning, tags } from "../../core/index/marks.ts";
import { must, Refusal, refuse } from "../../core/refusal.ts";
import { name as nameSchema } from "../../core/task/input.ts";
import { iso } from "../../core/time.ts";
import { validate } from "../../core/validate.ts";
import { advance } from "../../engine/advance.ts";
import type { Context } from "../../engine/context.ts";
import { refreshAll } from "../../engine/find.ts";
import { lockPath } from "../../engine/home/home.ts";
import { attend, LEASE_S_DEFAULT, repeat, SWEEP_MS } from "../../engine/machines/attend.ts";
import { localOffers } from "../../engine/machines/local-backends.ts";
import { undeliveredJobs } from "../../engine/machines/outbox.ts";
import { announce, machinesInContact } from "../../engine/machines/presence.ts";
import { contextOf } from "../../engine/open-context.ts";
import { whyNoSandboxHere } from "../../engine/sandbox.ts";
import { lookUntil } from "../../engine/wait.ts";
import { makeDirectory } from "../../platform/durable.ts";
import { tryLock } from "../../platform/lock.ts";

/** Asking starts each agent CLI, so it is done again only this often, or when config.yml changes. */
const OFFERS_MS = 300_000;
const DRAIN_POLL_MS = 100;

export interface RunnerOptions {
  name: string;
  labels: string[];
  maxParallel?: number;
  leaseSeconds?: number;
  /** Aborted to drain: no new run is taken, and the runner returns when its last is delivered. */
  draining: AbortSignal;
  onReady(machine: Machine): void;
}

function requireShared({ machines }: Context): void {
  if (machines.hasRunners) return;
  throw new Refusal(
    "invalid_input",
    "Runners need a shared store. Name one with --store postgres://…, TASKYARD_STORE, or store in config.yml.",
  );
}

const nameTaken = (name: string) =>
  new Refusal("conflict", `A runner named ${name} is already running. Choose another --name.`);

export async function runRunner(base: Context, caller: Caller, options: RunnerOptions): Promise<void> {
  const { name, labels, draining, leaseSeconds = LEASE_S_DEFAULT } = options;
  const leaseMs = leaseSeconds * 1000;
  refuse(operatorOnly(caller, "start a runner"));
  requireShared(base);
  for (const word of [name, ...labels])
    must(validate(nameSchema, word, `The name or label ${JSON.stringify(word)}`));
  makeDirectory(dirname(lockPath(base.home, name)));
  if (!tryLock(lockPath(base.home, `runner-${name}`))) throw nameTaken(name);

  let config = base.config();
  const offer = async () => ({
    backends: await localOffers(base),
    sandbox: !whyNoSandboxHere(),
    at: performance.now(),
  });
  let offered = await offer();
  const machine = (): Machine => ({
    name,
    home: base.homeId,
    until: 0,
    runner: {
      labels,
      backends: offered.backends,
      max_parallel: options.maxParallel ?? config.limits.max_parallel,
      draining: draining.aborted,
      sandbox: offered.sandbox,
    },
  });
  const context = await contextOf({ ...base, runner: machine });
  await context.store.withLock("runners", async () => {
    const twin = (await machinesInContact(context)).find((other) => other.name === name);
    if (twin && twin.home !== context.homeId) throw nameTaken(name);
    await announce(context, machine(), leaseMs);
  });

  const leaving = new AbortController();
  const { ended } = await attend(context, machine, leaseMs, leaving.signal);
  repeat(context, SWEEP_MS, leaving.signal, async () => {
    if (config === context.config() && performance.now() - offered.at < OFFERS_MS) return;
    config = context.config();
    offered = await offer();
  });
  options.onReady(machine());

  const work = () => advance(context).then(() => undefined);
  await lookUntil(context, work, { seconds: Infinity, pollMs: SWEEP_MS, signal: draining });
  while (undeliveredJobs(context).length > 0) await sleep(DRAIN_POLL_MS);
  leaving.abort();
  // The heartbeat's own pause keeps no process alive.
  await Promise.race([ended, sleep(DRAIN_POLL_MS)]);
  await announce(context, machine(), 0);
}

export async function listRunners(context: Context) {
  requireShared(context);
  await refreshAll(context);
  const now = await context.store.now();
  const running = (await context.store.marks(tags.running)).map(({ key }) => parseRunning(key));
  const runners = (await context.machines.known()).flatMap(({ name, home, until, runner }) => {
    if (!runner) return [];
    const { labels, backends, max_parallel, draining, sandbox = false } = runner;
    const state = until > now ? (draining ? "draining" : "online") : draining ? "stopped" : "lost";
    const offers = backends.filter(({ available }) => available).map((offer) => offer.name);
    const count = running.filter((run) => home.startsWith(run.home)).length;
    return [
      {
        name,
        state,
        labels,
        backends: offers,
        sandbox,
        running: count,
        max_parallel,
        gone_since: until > now ? undefined : iso(until),
      },
    ];
  });
  return { runners };
}
