// How a process lets the others know that a teammate is there.
import { dirname } from "node:path";
import type { Caller } from "../../core/config/caller.ts";
import { Refusal } from "../../core/refusal.ts";
import { HEARTBEAT_MS, type RosterEntry } from "../../core/team/presence.ts";
import type { Context } from "../../engine/context.ts";
import { isPresent, lifeLockPath, noteTeammate, teammateNamed } from "../../engine/roster.ts";
import { makeDirectory } from "../../platform/durable.ts";
import { type Lock, waitForLock } from "../../platform/lock.ts";

/** Whoever tests for presence holds the lock too, for an instant. */
const PROBE_MS = 50;

function takeLifeLock(context: Context, name: string, via: RosterEntry["via"]): Promise<Lock | undefined> {
  const path = lifeLockPath(context, name, via);
  makeDirectory(dirname(path));
  return waitForLock(path, AbortSignal.timeout(PROBE_MS));
}

const withName = <T>({ store }: Context, name: string, work: () => Promise<T>) =>
  store.withLock(`teammate-${name}`, work);

async function presentLoop(context: Context, name: string): Promise<RosterEntry | undefined> {
  const member = await teammateNamed(context, name);
  return member?.via === "work" && (await isPresent(context, name, member)) ? member : undefined;
}

function heartbeat(context: Context, beat: () => Promise<void>): NodeJS.Timeout {
  const logFailure = (err: unknown) => context.log("warn", "A teammate's heartbeat failed", { err });
  return setInterval(() => beat().catch(logFailure), HEARTBEAT_MS).unref();
}

export async function refuseSecondLoop(context: Context, name: string): Promise<void> {
  const other = await presentLoop(context, name);
  if (!other) return;
  const where = other.home === context.homeId ? `as process ${other.pid}` : "on another machine";
  throw new Refusal(
    "conflict",
    `${name} is already at work, ${where}. Choose another name, or end that one: taskyard team down ${name}`,
  );
}

export interface Membership {
  /** Publishes why the teammate claims nothing, or that it claims again. */
  hold(reason: string | undefined): Promise<void>;
  leave(): Promise<void>;
}

/** The name is this loop's alone until it leaves or dies. */
export async function joinTeam(context: Context, caller: Caller, backend: string): Promise<Membership> {
  const { name, role, team } = caller;
  let member = { role, team, via: "work", backend, home: context.homeId, pid: process.pid } as const;
  const lock = await withName(context, name, async () => {
    await refuseSecondLoop(context, name);
    const taken = await takeLifeLock(context, name, "work");
    if (!taken) throw new Refusal("conflict", `${name} is already at work here. Choose another name.`);
    await noteTeammate(context, name, member);
    return taken;
  });
  const note = (changes: Pick<RosterEntry, "held" | "has_left"> = {}) => {
    member = { ...member, ...changes };
    return withName(context, name, () => noteTeammate(context, name, member));
  };
  const beating = heartbeat(context, note);
  return {
    hold: (held) => note({ held }),
    async leave() {
      clearInterval(beating);
      await note({ has_left: true, held: undefined }).finally(lock.release);
    },
  };
}

/** By name: when this process last announced it, and what keeps a stdio server's caller present. */
const announced = new Map<string, { at: number; lock?: Lock; beating?: NodeJS.Timeout }>();

/** Enters a caller of the team tools in the roster. Most calls find that done, and cost nothing. */
export async function announce(context: Context, caller: Caller, lasting: boolean): Promise<void> {
  const { name, role, team } = caller;
  // Inside a run the name is that of the loop or the launch that started it.
  if (caller.depth !== undefined || caller.kind === "operator") return;
  const state = announced.get(name) ?? { at: -Infinity };
  if (performance.now() - state.at < HEARTBEAT_MS) return;
  announced.set(name, Object.assign(state, { at: performance.now() }));
  const place = lasting ? ({ via: "stdio", home: context.homeId } as const) : ({ via: "http" } as const);
  const beat = () =>
    withName(context, name, async () => {
      if (lasting) state.lock ??= await takeLifeLock(context, name, "stdio");
      if (!(await presentLoop(context, name))) await noteTeammate(context, name, { role, team, ...place });
    });
  if (lasting) state.beating ??= heartbeat(context, beat);
  await beat();
}
