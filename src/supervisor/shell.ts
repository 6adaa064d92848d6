// Runs checks and setup commands as an adapter is run: with a timeout, a cancel and no survivors.

import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import type { WatchedCommand } from "../core/cross-check/masking.ts";
import type { Environment } from "../core/run/environment.ts";
import { deniedWriteIn, WRITE_REMEDY } from "../core/sandbox/policy.ts";
import type { CheckFact } from "../core/verdict/evidence.ts";
import { awakeMs } from "../platform/awake-clock.ts";
import { makeDirectory } from "../platform/durable.ts";
import { type Lock, tryLock } from "../platform/lock.ts";
import { system } from "../platform/system.ts";
import type { CheckOptions, RunOptions, Shell } from "../workspace/workplace.ts";
import { type Exit, startChild, within } from "./child.ts";
import { Excerpt } from "./excerpt.ts";
import type { JobSpec } from "./job-spec.ts";
import type { RunLog } from "./run-log.ts";

const OUTPUT_HEAD_BYTES = 1500;
const OUTPUT_TAIL_BYTES = 3500;
const TURN_POLL_MS = 50;
/** The shell's own words for "not executable" and "not found". */
const CANNOT_RUN = [126, 127];

function statusOf({ started, code = -1 }: Exit): CheckFact["status"] {
  if (!started || CANNOT_RUN.includes(code)) return "not_run";
  return code === 0 ? "passed" : "failed";
}

/** One plain command can hide nothing, and needs no parser. */
const watchOver = async (command: string) =>
  /[|;\n]/.test(command)
    ? new (await import("../core/cross-check/masking.ts")).WatchedCommand(command)
    : undefined;

export class SupervisedShell implements Shell {
  /** Processes of its commands that could not be stopped. */
  survivors = 0;
  readonly #cancelled: Promise<undefined>;

  constructor(
    private readonly spec: JobSpec,
    private readonly log: RunLog,
    readonly stopping: AbortSignal,
  ) {
    this.#cancelled = new Promise((resolve) => stopping.addEventListener("abort", () => resolve(undefined)));
  }

  run(command: string, cwd: string, env: Environment, options?: RunOptions): Promise<CheckFact> {
    return this.#run(command, cwd, awakeMs() + this.spec.timeoutMs, { env, ...options });
  }

  get commandEnv(): Environment | undefined {
    return this.spec.commandEnv;
  }

  say(text: string): void {
    this.log.say(text);
  }

  async checks(commands: string[], cwd: string, options: CheckOptions = {}): Promise<CheckFact[]> {
    const turn = commands.length > 0 ? await this.#waitForTurn() : undefined;
    try {
      const deadline = awakeMs() + this.spec.timeoutMs;
      const facts = [];
      let isLate = false;
      for (const command of commands) {
        const fact: CheckFact = isLate
          ? { command, status: "not_run", output: "An earlier check used up timeout_s." }
          : await this.#run(command, cwd, deadline, options, await watchOver(command));
        isLate ||= fact.status === "timeout";
        facts.push(fact);
        options.afterEach?.();
      }
      return facts;
    } finally {
      turn?.release();
    }
  }

  async #waitForTurn(): Promise<Lock | undefined> {
    for (let attempt = 0; !this.stopping.aborted; attempt++) {
      for (const path of this.spec.checkTurns) {
        makeDirectory(dirname(path));
        const turn = tryLock(path);
        if (turn) return turn;
      }
      if (attempt === 0) this.log.say("Waiting for another task's checks (max_parallel_checks).");
      await sleep(TURN_POLL_MS);
    }
    return undefined;
  }

  async #run(
    command: string,
    cwd: string,
    deadline: number,
    { env, isHidden, role, label }: CheckOptions & RunOptions,
    watched?: WatchedCommand,
  ): Promise<CheckFact> {
    if (this.stopping.aborted) return { command, status: "not_run", output: "Cancelled." };
    this.log.say(isHidden ? "Running a hidden check." : `Running: ${label ?? command}`);
    const output = new Excerpt(OUTPUT_HEAD_BYTES, OUTPUT_TAIL_BYTES);
    const keep = (chunk: Buffer) => output.push(chunk);
    const { graceMs } = this.spec;
    const child = startChild(system.shell(watched?.script ?? command), {
      cwd,
      env: { ...this.spec.commandEnv, ...env },
      purpose: { role },
      graceMs,
      stdin: "ignore",
      onStdout: keep,
      onStderr: (chunk) => keep(watched?.withoutNotes(chunk) ?? chunk),
    });
    const exit = await within(deadline - awakeMs(), Promise.race([child.exited, this.#cancelled]));
    this.survivors += await child.finish();
    const plain = stripVTControlCharacters(String(output));
    const isSandboxed = this.spec.job.place?.sandbox !== undefined;
    const text =
      isSandboxed && exit?.code !== 0 && deniedWriteIn(plain) ? `${plain.trimEnd()}\n${WRITE_REMEDY}` : plain;
    if (exit)
      return {
        command,
        status: isSandboxed && exit.code !== 0 && system.isSandboxFailure(text) ? "not_run" : statusOf(exit),
        exit_code: exit.code,
        signal: exit.signal,
        output: exit.started ? text : `It ${exit.text}`,
        ...(exit.code === 0 && watched?.masked && { masked: watched.masked }),
      };
    return this.stopping.aborted
      ? { command, status: "not_run", output: `${text}\nCancelled.`.trimStart() }
      : { command, status: "timeout", output: text };
  }
}
