// The loop of `taskyard work`: take a task, follow its run, idle, and leave when nothing comes.

import { collect } from "../../core/collect.ts";
import { agentNameProblem } from "../../core/config/agent-names.ts";
import { agentCaller, type Caller } from "../../core/config/caller.ts";
import { backendNamed } from "../../core/config/config.ts";
import { tags } from "../../core/index/marks.ts";
import { must, Refusal, refuse } from "../../core/refusal.ts";
import { cancel } from "../../core/run/cancel.ts";
import { openRun, runNumber } from "../../core/task/state.ts";
import type { Task } from "../../core/task/task.ts";
import { isShutdown } from "../../core/team/board.ts";
import type { WorkSettings } from "../../core/team/requests.ts";
import type { Context } from "../../engine/context.ts";
import { changeTask } from "../../engine/tasks/change.ts";
import { waitFor } from "../../engine/wait.ts";
import { assignNext, type Teammate } from "./assign.ts";
import { joinTeam, type Membership, refuseSecondLoop } from "./presence.ts";
import { Readiness } from "./readiness.ts";
import { seekWork } from "./seek.ts";

export type Departure = "idle" | "shutdown" | "interrupted";

export type WorkEvent =
  | { type: "joined"; caller: Caller; backend: string }
  | { type: "began" | "rejoined"; task: Task }
  | { type: "ended"; task: Task; run: number }
  | { type: "held"; reason: string }
  | { type: "left"; why: Departure };

export interface Controls {
  /** Take no more work. */
  finish: AbortSignal;
  /** Cancel the current run too. */
  cancel: AbortSignal;
  onEvent(event: WorkEvent): void;
}

/** Everything that would refuse the loop, so that a team starts whole or not at all. */
export async function requireWorkable(context: Context, starter: Caller, settings: WorkSettings) {
  if (starter.kind !== "operator") {
    const cause = `This process is inside a run of ${starter.name}, and can act under no other name`;
    throw new Refusal("forbidden", `${cause}. Start teammates from a shell outside any run.`);
  }
  refuse(agentNameProblem(settings.name));
  must(backendNamed(context.config(), settings.backend));
  await refuseSecondLoop(context, settings.name);
}

class Loop {
  readonly #readiness: Readiness;
  #held: string | undefined;
  runs = 0;

  constructor(
    private readonly context: Context,
    private readonly teammate: Teammate,
    private readonly settings: WorkSettings,
    private readonly membership: Membership,
    private readonly controls: Controls,
  ) {
    this.#readiness = new Readiness(context, teammate.caller, settings.backend);
  }

  async run(): Promise<Departure> {
    const { context, settings, controls } = this;
    // A loop that was killed may have left a run, which has this teammate's session.
    for (const task of await collect(context.store.marked(tags.claims(settings.name))))
      if (openRun(task)?.supervision) await this.#followRun(task, "rejoined");
    const idling = {
      seconds: settings.idle_timeout || Infinity,
      pollMs: settings.poll * 1000,
      signal: controls.finish,
    };
    while (!controls.finish.aborted) {
      const task = await seekWork(context, () => this.#look(), idling);
      if (!task) break;
      if (isShutdown(task)) return "shutdown";
      await this.#followRun(task, "began");
    }
    return controls.finish.aborted ? "interrupted" : "idle";
  }

  async #look(): Promise<Task | undefined> {
    try {
      const { backend, held } = await this.#readiness.check();
      await this.#hold(held);
      return this.controls.finish.aborted
        ? undefined
        : await assignNext(this.context, this.teammate, backend);
    } catch (error) {
      // A half-edited config.yml, or one task that cannot be begun, must not send the teammate away.
      if (!(error instanceof Refusal)) throw error;
      await this.#hold(error.message);
      return undefined;
    }
  }

  async #hold(reason: string | undefined): Promise<void> {
    if (reason === this.#held) return;
    this.#held = reason;
    if (reason) this.controls.onEvent({ type: "held", reason });
    await this.membership.hold(reason);
  }

  async #followRun(begun: Task, type: "began" | "rejoined"): Promise<void> {
    const { context, controls } = this;
    const run = runNumber(begun);
    const isOver = (task: Task) => openRun(task)?.n !== run;
    const wait = async (signal?: AbortSignal) =>
      (await waitFor(context, [begun.id], Infinity, { signal }, isOver)).tasks[0] ?? begun;
    controls.onEvent({ type, task: begun });
    let task = await wait(controls.cancel);
    if (!isOver(task)) {
      const step = { actor: this.settings.name, note: "Cancelled at the teammate's terminal" };
      await changeTask(context, task.id, (current, now) =>
        isOver(current) ? current : cancel(current, step, now),
      );
      task = await wait();
    }
    this.runs++;
    this.#readiness.learnFrom(task.taskyard.runs.find(({ n }) => n === run));
    controls.onEvent({ type: "ended", task, run });
  }
}

/** Call `requireWorkable` first. */
export async function work(context: Context, settings: WorkSettings, controls: Controls) {
  const { name, backend, cwd } = settings;
  const caller = agentCaller(context.config(), name, settings);
  const membership = await joinTeam(context, caller, backend);
  controls.onEvent({ type: "joined", caller, backend });
  const loop = new Loop(context, { caller, cwd, passedOver: new Set() }, settings, membership, controls);
  const why = await loop.run().finally(membership.leave);
  controls.onEvent({ type: "left", why });
  return { name, runs: loop.runs, left: why };
}
