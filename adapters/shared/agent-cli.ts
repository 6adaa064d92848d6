// What the adapters of agent CLIs share. Each adds its command line and its event mapping.
import * as z from "zod";
import { type Argv, describeExit, type Exit, start } from "./child.ts";
import { completed, promptWithBrief } from "./closing-block.ts";
import { sessionLost } from "./failures.ts";
import { permissionSettings } from "./grant.ts";
import { type Job, jobFor } from "./job.ts";
import { Failure, type Fields, type Result, report } from "./protocol.ts";
import { serve } from "./serve.ts";
import { argvSchema, readSettings } from "./settings.ts";
import { eachLine, paragraphs, parseObject } from "./text.ts";
import { versionOf } from "./version.ts";

export interface Run extends Job {
  /** Reports the session that the CLI is in, and gives up if it is not the one to resume. */
  inSession(id: string, state?: unknown): void;
  /** Stops the CLI now, because waiting cannot help. */
  giveUp(failure: Failure): void;
}

export interface Reader<Event> {
  event(event: Event): void;
  stderr?(line: string): void;
  /** The final reply if the stream showed success, or the failure that it showed, or nothing. */
  end(exit: Exit): string | Failure | undefined;
}

export interface AgentCli<Event> {
  program: string;
  npmPackage: string;
  /** `preface` goes before the prompt. */
  command(job: Job): { args: string[]; env?: NodeJS.ProcessEnv; preface?: string | null };
  /** The events that matter. Any other line is passed over. */
  events: z.ZodType<Event>;
  reader(run: Run): Reader<Event>;
  /** Takes over a job that the command line cannot express. */
  detour?(job: Job, program: Program, stop: AbortSignal): Promise<Result> | undefined;
}

export interface Program {
  argv: Argv;
  remedy: string;
}

const settingsShape = {
  ...permissionSettings,
  program: z.preprocess((value) => (typeof value === "string" ? [value] : value), argvSchema).optional(),
};

export function serveAgentCli<Event>(cli: AgentCli<Event>) {
  const remedy = `Install it with "npm install -g ${cli.npmPackage}", or set settings.program in config.yml.`;
  const configure = (given: Fields) => {
    const settings = readSettings(settingsShape, given);
    const program: Program = { argv: settings.program ?? [cli.program], remedy };
    return { settings, program };
  };
  serve({
    resume: true,
    version: async (given) => versionOf(configure(given).program.argv, remedy),
    async run(request, stop) {
      const { settings, program } = configure(request.settings);
      const job = jobFor(request, settings);
      return cli.detour?.(job, program, stop) ?? drive(cli, job, program, stop);
    },
  });
}

async function drive<Event>(
  cli: AgentCli<Event>,
  job: Job,
  program: Program,
  stop: AbortSignal,
): Promise<Result> {
  const halt = new AbortController();
  stop.addEventListener("abort", () => halt.abort());
  const reader = cli.reader(runOf(job, (failure) => halt.abort(failure)));
  const { args, env, preface } = cli.command(job);
  const input = paragraphs(preface, promptWithBrief(job));
  const child = start(
    { ...program, argv: [...program.argv, ...args], cwd: job.cwd, env, input },
    halt.signal,
  );

  eachLine(child.stdout, (line) => {
    const event = cli.events.safeParse(parseObject(line));
    if (event.success && !(halt.signal.reason instanceof Failure)) reader.event(event.data);
  });
  eachLine(child.stderr, (line) => reader.stderr?.(line));

  const exit = await child.ended;
  const ending = reader.end(exit);
  if (stop.aborted) return { status: "cancelled", text: typeof ending === "string" ? ending : "" };
  halt.signal.throwIfAborted();
  if (ending instanceof Failure) throw ending;
  if (ending !== undefined && exit.code === 0) return completed(ending, input);
  const detail = ending === undefined ? " before it reported the end of its work" : "";
  throw new Failure("agent_error", describeExit(cli.program, exit, detail));
}

function runOf(job: Job, giveUp: Run["giveUp"]): Run {
  let reported = false;
  return {
    ...job,
    giveUp,
    inSession(id, state) {
      if (job.session_id && id !== job.session_id) return giveUp(sessionLost(job.session_id));
      // A session event without a state would lose the counters of the session's earlier runs.
      if (!reported || state !== undefined) report.session(id, state ?? job.session_state ?? undefined);
      reported = true;
    },
  };
}
