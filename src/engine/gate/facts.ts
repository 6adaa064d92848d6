// Finds out what the gate needs to know, and no more than the way to begin calls for.

import { collect } from "../../core/collect.ts";
import { applies, type GateFacts, type Obstacle, obstaclesOf, type Way } from "../../core/gate/gate.ts";
import { hasFreeSlot, type Load, obeysMaxUnreviewed, scopeRival } from "../../core/gate/load.ts";
import { hasRoom } from "../../core/gate/machines.ts";
import { parseRunning, tags } from "../../core/index/marks.ts";
import type { GroupFacts } from "../../core/plan/holds.ts";
import { type Caps, hasSlot } from "../../core/queue/dispatch.ts";
import { backendOf, termsOf } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import { installationProblem } from "../../platform/installation.ts";
import type { Context } from "../context.ts";
import { whyNoSandboxHere } from "../sandbox.ts";
import { dependenciesOf, tasksBeside } from "../tasks/related.ts";
import { groupFactsOf } from "./group-facts.ts";
import { pausesInForce } from "./pauses.ts";

/** One way to begin, with what only its starter knows. */
export interface Start {
  way: Way;
  /** Where it is not the task's own. */
  backend?: string;
  /** The dispatcher's limits, which stand for a launch in place of the slots. */
  caps?: Caps;
  /** From `changedAcceptedFiles`, which cannot be called under the task's lock. */
  changedFiles?: string[];
  /** Only for telling why a task waits: any machine may do it, not just this one. */
  anywhere?: boolean;
}

const WORKS_OUTSIDE = "An agent that works by itself is in none. `taskyard work` can take it.";

async function currentLoad(context: Context): Promise<Load> {
  const running = (await context.store.marks(tags.running)).map(({ key }) => parseRunning(key));
  return {
    running: running.filter(({ takesSlot }) => takesSlot),
    pauses: await pausesInForce(context),
  };
}

async function hasTooManyUnreviewed({ store, config }: Context): Promise<boolean> {
  const limit = config().limits.max_unreviewed;
  if ((await store.marks(tags.unreviewed, limit)).length < limit) return false;
  return (await collect(store.marked(tags.unreviewed), limit)).length === limit;
}

const launchesOf = ({ store }: Context) =>
  collect(store.marked(tags.running, (key) => !parseRunning(key).takesSlot));

/** Keeps what holds for every task, so make one for each pass over tasks. */
export class Gate {
  #load: Promise<Load> | undefined;
  #tooManyUnreviewed: Promise<boolean> | undefined;

  readonly #groups: Map<string, GroupFacts> | undefined;

  /** A gate that starts nothing may keep what it knows of plans too, and tells of them whatever the way. */
  constructor(
    private readonly context: Context,
    { startsNothing = false } = {},
  ) {
    this.#groups = startsNothing ? new Map() : undefined;
  }

  load(): Promise<Load> {
    this.#load ??= currentLoad(this.context);
    return this.#load;
  }

  async obstacles(task: Task, start: Start): Promise<Obstacle[]> {
    return obstaclesOf(task, start.way, await this.facts(task, start));
  }

  async facts(task: Task, start: Start): Promise<GateFacts> {
    const { context } = this;
    const { way, changedFiles, backend = backendOf(task) } = start;
    const facts: GateFacts = { dependencies: await dependenciesOf(context, task), changedFiles };
    if (this.#groups || applies("planStop", way))
      facts.groups = await groupFactsOf(context, task, this.#groups);
    // An `auto` task is not refused for a rival, and waits for it instead.
    const isPatient = way === "ask" && task.workflow_mode === "auto";
    if (applies("scope", way) && !isPatient && termsOf(task)?.allow.length)
      facts.rival = scopeRival(task, await tasksBeside(context, task));
    if (applies("unreviewed", way) && obeysMaxUnreviewed(task)) {
      this.#tooManyUnreviewed ??= hasTooManyUnreviewed(context);
      facts.tooManyUnreviewed = await this.#tooManyUnreviewed;
    }
    if (applies("sandbox", way) && termsOf(task)?.sandbox)
      facts.whyNoSandbox = way === "claim" ? WORKS_OUTSIDE : whyNoSandboxHere();
    if (!backend || !applies("pause", way)) return facts;
    return { ...facts, ...(await this.#backendFacts(task, start, backend)) };
  }

  async #backendFacts(task: Task, { way, caps, anywhere }: Start, backend: string): Promise<GateFacts> {
    const { context } = this;
    const load = await this.load();
    const until = load.pauses.get(backend);
    const pause = until ? { backend, until } : undefined;
    const { machines } = context;
    const absence = anywhere ? machines.whyNothingStarts() : installationProblem();
    if (absence) return { pause, absence };
    if (caps) return { pause, isFull: !hasSlot(task.target_agent, await launchesOf(context), caps) };
    if (way === "review") {
      const hasRoomHere = !context.runner || hasRoom(context.runner(), load.running);
      return { pause, isFull: !hasRoomHere || !hasFreeSlot(backend, load, context.config()) };
    }
    if (way !== "backend") return { pause };
    return {
      pause,
      isFull: !hasFreeSlot(backend, load, context.config()),
      absence: anywhere ? await machines.whyNobodyRuns(task, load) : machines.whyNotHere(task, load),
    };
  }
}

/** For one task. */
export const obstaclesFor = (context: Context, task: Task, start: Start): Promise<Obstacle[]> =>
  new Gate(context).obstacles(task, start);
