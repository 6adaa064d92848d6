// Tries any adapter against the protocol, in a temporary directory.
import { statSync } from "node:fs";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { type Diagnosis, type Finding, findingsOf, skipped } from "../../../core/finding.ts";
import { inheritable } from "../../../core/run/environment.ts";
import { PROTOCOL, type RunRequest } from "../../../core/run/protocol.ts";
import * as declared from "./declared.ts";
import * as rules from "./findings.ts";
import { type Stop, type Subject, type Trial, tryAdapter } from "./trial.ts";

export interface CheckOptions {
  settings?: Record<string, unknown>;
  model?: string;
  /** For each start of the adapter. */
  timeoutMs?: number;
  /** The adapter's whole environment; by default this process's. */
  env?: Record<string, string | undefined>;
}

const TIMEOUT_MS_DEFAULT = 120_000;

/** Keeps an agent busy, and an adapter with no model too, if it knows the option. */
const SLOW_WORK = { prompt: "Run the command `sleep 60`, then reply: done", options: { delay_ms: 60_000 } };

export async function checkAdapter(argv: string[], options: CheckOptions = {}): Promise<Finding[]> {
  const { timeoutMs = TIMEOUT_MS_DEFAULT, env = process.env } = options;
  const cwd = await realpath(await mkdtemp(join(tmpdir(), "taskyard-check-")));
  try {
    const diagnoses = await check(
      { argv: argv.map(fromHere), cwd, env: inheritable(env), timeoutMs },
      options,
    );
    return findingsOf(diagnoses);
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}

/** The adapter runs elsewhere, but whoever typed `python3 mine.py` meant the file here. */
function fromHere(word: string, index: number): string {
  if (index === 0) return word.includes("/") ? resolve(word) : word;
  try {
    return statSync(word).isFile() ? resolve(word) : word;
  } catch {
    return word;
  }
}

async function check(
  subject: Subject,
  { settings = {}, model }: CheckOptions,
): Promise<Record<string, Diagnosis>> {
  const described = await tryAdapter(subject, { type: "describe", protocol: PROTOCOL, settings });
  const describe = rules.judgeDescribe(described);
  if (described.ending === "not started" || rules.descriptionOf(described)?.available === false)
    return { describe };

  const trials: Trial[] = [];
  async function run(
    fields: Partial<RunRequest> & { added_later?: unknown },
    stop?: Stop,
    replies = declared.denying,
  ) {
    const request = {
      ...plainRequest(subject.cwd, trials.length + 1),
      settings,
      model: model ?? null,
      ...fields,
    };
    const trial = await tryAdapter(subject, request, stop, replies);
    trials.push(trial);
    return trial;
  }

  const first = await run({});
  // After a plain run has failed, harder ones would fail too, and name the wrong cause.
  const ifItRuns = async (next: () => Promise<Diagnosis>) =>
    rules.resultOf(first)?.status === "completed" ? next() : skipped("A plain run must complete first.");
  const stopping = (stop: Stop) => ifItRuns(async () => rules.judgeStop(await run(SLOW_WORK, stop), stop));
  const resuming = async (session = rules.sessionOf(first)) => {
    if (!session) return rules.judgeNoSession(described);
    const { session_id, state } = session;
    return rules.judgeResume(await run({ session_id, session_state: state ?? null }), session_id);
  };

  async function whatItDeclares(session = rules.sessionOf(first)): Promise<Record<string, Diagnosis>> {
    const diagnoses: Record<string, Diagnosis> = {};
    if (session?.steer) {
      const { replies, judge } = declared.steering();
      diagnoses.steer = await ifItRuns(async () =>
        judge(await run(declared.STEERED_WORK, undefined, replies)),
      );
    }
    if (settings.ask === true)
      diagnoses.question = await ifItRuns(async () =>
        declared.judgeQuestion(await run(declared.FORBIDDEN_WORK)),
      );
    if (session && rules.descriptionOf(described)?.attach) {
      const { session_id } = session;
      const request = { type: "attach", protocol: PROTOCOL, session_id, cwd: subject.cwd, settings };
      diagnoses.attach = declared.judgeAttach(await tryAdapter(subject, request), session_id);
    }
    return diagnoses;
  }

  return {
    describe,
    run: rules.judgeRun(first),
    "exit status": rules.judgeExit(first),
    "unknown fields": await ifItRuns(async () =>
      rules.judgeUnknownFields(await run({ added_later: { a: [1] } })),
    ),
    "non-ASCII text": await ifItRuns(async () =>
      rules.judgeText(await run({ prompt: replyWith(rules.SAMPLE.whole) })),
    ),
    resume: await ifItRuns(resuming),
    cancel: await stopping("cancel"),
    "end of stdin": await stopping("end of stdin"),
    ...(await whatItDeclares()),
    "valid events": rules.judgeEvents(trials),
    "result once and last": rules.judgeOrder(trials),
    "no survivors": rules.judgeSurvivors([described, ...trials]),
  };
}

const replyWith = (text: string) =>
  `This is a connection test. Change nothing, and reply with exactly: ${text}`;

const plainRequest = (cwd: string, run: number): RunRequest => ({
  type: "run",
  protocol: PROTOCOL,
  task_id: "adapter-check",
  run,
  prompt: replyWith("ready"),
  brief: "",
  identity: null,
  cwd,
  model: null,
  session_id: null,
  session_state: null,
  checks: [],
  mcp_servers: {},
  options: {},
  settings: {},
});
