// One exchange with an adapter: send the request, read its events, and stop it when it must stop.

import { ADAPTER_LINE_BYTES_MAX } from "../core/limits.ts";
import type { Observed, StopCause } from "../core/run/outcome.ts";
import {
  type AdapterEvent,
  adapterEventSchema,
  flawOf,
  parseLine,
  type ResultEvent,
  type RunRequest,
} from "../core/run/protocol.ts";
import { exceeded } from "../core/run/usage.ts";
import { clip } from "../core/text.ts";
import { afterAwake } from "../platform/awake-clock.ts";
import { traceVariables } from "../workspace/checkout/git-trace.ts";
import { startChild, within } from "./child.ts";
import { Excerpt } from "./excerpt.ts";
import type { SeenFile } from "./folder.ts";
import type { JobSpec, RunJob } from "./job-spec.ts";
import { Lines } from "./lines.ts";
import { Relay } from "./relay.ts";
import type { RunLog } from "./run-log.ts";
import { exceedsShared } from "./shared-budget.ts";
import { watchSilence } from "./silence.ts";

const STDERR_TAIL_BYTES = 2000;

export interface Listeners {
  log: RunLog;
  cancelled: AbortSignal;
  onResult(result: ResultEvent): void;
}

export async function converse(
  spec: JobSpec,
  job: Pick<RunJob, "adapter" | "place" | "budget" | "sharedBudgets" | "idleMs" | "quietMs">,
  request: RunRequest,
  listeners: Listeners,
): Promise<Observed & SeenFile> {
  const { log, cancelled, onResult } = listeners;
  const heard: Pick<Observed, "remote" | "stop" | "result" | "flaw"> = { remote: false };
  let seen: SeenFile = {};
  let hasExited = false;
  let beginEnd = () => {};
  const ending = new Promise<undefined>((resolve) => {
    beginEnd = () => resolve(undefined);
  });

  function stop(cause: StopCause): void {
    // What the adapter printed still counts after its exit; the clock and a cancel then come too late.
    const isLate = hasExited && ["cancel", "timeout", "stalled", "steer"].includes(cause);
    if (heard.stop || heard.result || isLate) return;
    heard.stop = cause;
    relay.end();
    child.write(JSON.stringify({ type: "cancel" }));
    beginEnd();
  }

  function take(event: AdapterEvent): void {
    if (event.type === "session") {
      const { session_id, state, remote, steer } = event;
      const isSame = session_id === (seen.session?.id ?? request.session_id);
      const kept = isSame ? (seen.session?.state ?? request.session_state ?? undefined) : undefined;
      seen = { ...seen, session: { id: session_id, state: state ?? kept } };
      heard.remote ||= remote === true;
      log.add({ type: "session", session_id, remote });
      relay.inSession(steer === true);
    } else if (event.type === "steered") {
      relay.receipt(event.id);
    } else if (event.type === "question") {
      relay.ask(event.id, event.text);
    } else if (event.type === "usage") {
      const {
        input_tokens = seen.usage?.input_tokens,
        output_tokens = seen.usage?.output_tokens,
        cost_usd = seen.usage?.cost_usd,
      } = event;
      const usage = { input_tokens, output_tokens, cost_usd };
      seen = { ...seen, usage };
      log.add(event);
      if (exceeded(job.budget, usage)) stop("budget");
      else if (exceedsShared(job.sharedBudgets, spec.folder, usage)) stop("shared_budget");
    } else if (event.type === "result" && !heard.result) {
      heard.result = event;
      relay.end();
      log.add({
        type: "result",
        status: event.status,
        reason: event.reason && clip(event.reason, 100),
        text: clip(event.text, 500),
      });
      onResult(event);
      beginEnd();
    } else {
      log.add(event.type === "progress" ? event : { type: "log", text: "A second result was ignored." });
    }
  }

  function keepAsText(line: string): void {
    const flaw = flawOf(line);
    if (flaw?.startsWith("result.")) heard.flaw = flaw;
    log.add({ type: "log", text: line });
  }

  function read(batch: string[]): void {
    const before = seen;
    if (batch.length > 0) silence.broken();
    for (const line of batch) {
      const event = parseLine(line, adapterEventSchema);
      // The log masks progress itself, and a session must stay as it is to be resumed.
      if (event) take(event.type === "progress" || event.type === "session" ? event : log.masked(event));
      else if (!log.isFull && line.trim()) keepAsText(line);
    }
    // In this order: a runner looks at what was seen when the events have grown.
    if (seen !== before) log.seen(seen);
    log.flush();
    if (lines.overflowed) stop("line_too_long");
  }

  const lines = new Lines(ADAPTER_LINE_BYTES_MAX);
  const stderr = new Excerpt(0, STDERR_TAIL_BYTES);
  const child = startChild(job.adapter, {
    cwd: request.cwd,
    env: request.review ? {} : traceVariables(job.place),
    purpose: {
      role: request.review ? "reviewer" : "agent",
      backend: { adapter: job.adapter, settings: request.settings },
    },
    graceMs: spec.graceMs,
    stdin: "pipe",
    parsesStdout: true,
    onStdout: (chunk) => read(lines.push(chunk)),
    onStderr(chunk) {
      stderr.push(chunk);
      log.stderr(chunk);
    },
  });
  child.write(JSON.stringify(request));
  // A schema's first use is slow, and there is time for it while the adapter starts.
  adapterEventSchema.safeParse({ type: "result", status: "completed" });
  const relay = new Relay(spec.folder, request, log, {
    write: (message) => child.write(JSON.stringify(message)),
    stopForSteer: () => stop("steer"),
    onChange(exchange) {
      seen = { ...seen, exchange };
      log.seen(seen);
      silence.broken();
    },
  });
  const callOffTimeout = afterAwake(spec.timeoutMs, () => stop("timeout"));
  const alarms = [
    { afterMs: job.idleMs, sound: () => stop("stalled") },
    { afterMs: job.quietMs, sound: () => log.quiet() },
  ];
  const silence = watchSilence(alarms, () => relay.isAsking);
  cancelled.addEventListener("abort", () => stop("cancel"));

  const ownExit = await Promise.race([child.exited, ending.then(() => within(spec.graceMs, child.exited))]);
  hasExited = true;
  callOffTimeout();
  relay.end();
  silence.end();
  const survivors = await child.finish();
  read(lines.end());
  const badExit = ownExit && ownExit.code !== 0 ? ownExit.text : undefined;
  return {
    ...heard,
    ...seen,
    survivors,
    badExit,
    neverStarted: ownExit?.started === false,
    stderrTail: String(stderr),
  };
}
