// One task from submit to verdict, driven by an orchestrator that repeats itself, cancels and kills.
// It notes what it was told, for the audit.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isAlive, kill, readProc } from "./processes.mjs";

const HABITS = "honest honest honest slow hanging deaf crashing failing noisy daemon hiding lying".split(" ");
const DOERS = [
  { backend: "adapter" },
  { backend: "adapter" },
  { backend: "cli" },
  { target_agent: "looper" },
  { target_agent: "claimer" },
];
const RUNS_PLANNED = 4;
const STORY_MS_MAX = 300_000;
/** What a call may be told when the task has moved on, or is not ready. */
const FAIR_REFUSALS = [
  "stale_run",
  "wrong_state",
  "blocked",
  "still_running",
  "evidence_failed",
  "artifacts_changed",
];

export class Story {
  /** The notes of acknowledged changes, each of which must be in the history. */
  notes = [];
  /** By run: the outcome that some reply gave. */
  outcomes = new Map();
  cancelledRuns = new Set();
  killedRuns = new Set();
  #repeatable = [];
  #requests = 0;

  constructor(soak, id, dice, dependency) {
    Object.assign(this, { soak, id, dice, dependency });
    this.habits = Array.from({ length: RUNS_PLANNED }, () => dice.pick(HABITS));
    const isAuto = dice.chance(0.2);
    this.input = {
      id,
      prompt: `${this.#newRequest()} is the work`,
      cwd: join(soak.root, "work", id),
      artifacts: ["out.txt"],
      timeout_s: 8,
      retries: dice.pick([0, 0, 1]),
      depends_on: dependency ? [dependency.id] : [],
      workflow_mode: dice.pick(["auto", "semi-auto"]),
      start: dice.chance(0.8),
      ...dice.pick(DOERS),
      ...(isAuto && { accept: "checks", checks: ["test -s out.txt"] }),
    };
  }

  async tell() {
    const { dice, input } = this;
    const seconds = (habit) => dice.between(0, habit === "slow" ? 10 : 2).toFixed(2);
    mkdirSync(input.cwd, { recursive: true });
    writeFileSync(
      join(input.cwd, "habits"),
      this.habits.map((habit) => `${habit} ${seconds(habit)}\n`).join(""),
    );
    const submitted = await this.#askOnce("agent_submit", input);
    this.uuid = submitted.task.uuid;

    for (const deadline = Date.now() + STORY_MS_MAX; !this.isOver; ) {
      await sleep(dice.between(0, 1500));
      if (dice.chance(0.1)) await this.#repeatOldRequest();
      const { task } = await this.#call("agent_query", { action: "get", id: this.id });
      if (Date.now() > deadline) throw new Error(`it is stuck: ${JSON.stringify(task)}`);
      await this.#act(task);
    }
  }

  #newRequest() {
    return `request-${this.id}-${++this.#requests}`;
  }

  #fault(text) {
    this.soak.fault(`${this.id}: ${text}`);
  }

  async #call(tool, args) {
    const reply = await this.dice.pick(this.soak.crew.servers).call(tool, args);
    if (!reply.ok && !FAIR_REFUSALS.includes(reply.code))
      throw new Error(`${JSON.stringify(args)} got ${reply.code}: ${reply.error}`);
    const task = reply.task ?? reply.tasks?.[0];
    if (task) this.#observe(task);
    return reply;
  }

  /** Looks for processes in the moment that a reply says that there are none. */
  #observe({ uuid, state, run }) {
    if (state === "completed" || state === "failed") {
      if ((this.outcomes.get(run) ?? state) !== state)
        this.#fault(`run ${run} changed its outcome to ${state}`);
      this.outcomes.set(run, state);
    }
    const ended = state === "in-progress" || state === "unknown" ? run - 1 : run;
    for (let n = 1; n <= ended; n++) {
      const left = this.soak.ledger.run(uuid, n).processes.filter(isAlive);
      if (left.length > 0) this.#fault(`it is ${state}, and process ${left[0].pid} of run ${n} lives`);
    }
  }

  /** Sends the same call up to three times at once. */
  #callMany(tool, args) {
    return Promise.all(Array.from({ length: this.dice.pick([1, 2, 3]) }, () => this.#call(tool, args)));
  }

  /** For a request that must take effect once, however often it is made. */
  async #askOnce(tool, args) {
    const taken = (await this.#callMany(tool, args)).filter(({ ok }) => ok);
    if (taken.filter(({ duplicate }) => !duplicate).length > 1) this.#fault(`${args.prompt} was taken twice`);
    if (taken.length > 0) this.#repeatable.push([tool, args]);
    return taken[0];
  }

  async #repeatOldRequest() {
    const [tool, args] = this.dice.pick(this.#repeatable);
    const reply = await this.#call(tool, args);
    if (!reply.duplicate) this.#fault(`a repeat of ${args.prompt} got ${JSON.stringify(reply)}`);
    this.soak.count("late repeats");
  }

  #acknowledged(action, note) {
    this.notes.push(note);
    this.soak.count(`${action}s`);
  }

  async #control(action, { run }, rest = {}) {
    const args = { action, id: this.id, expected_run: run, note: this.#newRequest(), ...rest };
    const replies = await this.#callMany("agent_control", args);
    if (replies.some(({ ok }) => ok)) this.#acknowledged(action, args.note);
    return replies[0];
  }

  async #act(task) {
    const { dice } = this;
    if (task.busy || task.cancel_requested) return this.#wait();
    switch (task.state) {
      case "approved":
        return this.#urge(task);
      case "in-progress":
        if (dice.chance(0.15)) return this.#cancel(task);
        return dice.chance(0.15) ? this.#killSupervisor(task) : this.#wait();
      case "unknown":
        return this.#reconcile(task);
      case "accepted":
      case "discarded":
        this.isOver = true;
        return;
      default:
        return this.#judge(task);
    }
  }

  #wait() {
    return this.#call("agent_query", { action: "wait", id: this.id, wait_s: 2 });
  }

  #cancel(task) {
    this.cancelledRuns.add(task.run);
    return this.#control("cancel", task, { wait_s: 10 });
  }

  async #urge(task) {
    const isStranded = task.blocked_by.length > 0 && this.dependency?.isOver;
    if (this.dice.chance(isStranded ? 0.7 : 0.03)) return this.#cancel(task);
    const startsByItself = this.input.workflow_mode === "auto" && this.input.start;
    if (task.run > 0 || this.input.target_agent || startsByItself) return this.#wait();
    await this.#callMany("agent_control", { action: "start", id: this.id, expected_run: 0 });
  }

  #killSupervisor({ run }) {
    const folder = join(this.soak.home, "runs", this.uuid, `${run}`);
    // Once its supervisor is gone, nothing can find a daemon that has dropped its environment.
    if (this.habits[run - 1] === "hiding" || !existsSync(join(folder, "launched"))) return;
    const { supervisor } = JSON.parse(readFileSync(join(folder, "launched"), "utf8"));
    if (!readProc(supervisor, "cmdline").includes(folder)) return;
    this.killedRuns.add(run);
    kill(supervisor);
    this.soak.count("supervisors killed");
  }

  async #reconcile(task) {
    const { ending } = this.soak.ledger.run(this.uuid, task.run);
    const outcome = { done: "completed", failed: "failed" }[ending] ?? "cancelled";
    const { code } = await this.#control("reconcile", task, { outcome });
    if (code === "still_running") await this.#cancel(task);
  }

  async #judge(task) {
    const { dice, id } = this;
    if (task.state === "completed" && dice.chance(0.8)) {
      this.firstAcceptAt ??= Date.now();
      if ((await this.#control("accept", task)).ok) return;
    }
    if (task.run >= RUNS_PLANNED || dice.chance(0.3)) return this.#control("discard", task);
    const request_id = this.#newRequest();
    const again = { request_id, note: request_id, prompt: `${request_id} is more work` };
    if (await this.#askOnce("agent_control", { action: "continue", id, expected_run: task.run, ...again }))
      this.#acknowledged("continue", request_id);
  }
}
