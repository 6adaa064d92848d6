// What trials say about an adapter: one function for each rule of the protocol.
import { type Diagnosis, failed, ok, skipped, warning } from "../../../core/finding.ts";
import { ADAPTER_LINE_BYTES_MAX } from "../../../core/limits.ts";
import { adapterEventSchema, descriptionSchema, flawOf, parseLine } from "../../../core/run/protocol.ts";
import { GRACE_MS, type Stop, type Trial } from "./trial.ts";

const GRACE = `${GRACE_MS / 1000} s`;
const excerpt = (text: string) => JSON.stringify(text.slice(0, 300));

export const resultOf = ({ events }: Trial) => events.find((event) => event.type === "result");
export const sessionOf = ({ events }: Trial) => events.findLast((event) => event.type === "session");
export const descriptionOf = ({ lines }: Trial) =>
  lines.flatMap((line) => parseLine(line, descriptionSchema) ?? [])[0];

/** Why a trial did not complete, if it did not. */
function shortfall(trial: Trial): string | undefined {
  const result = resultOf(trial);
  if (!result) return `It gave no valid result. ${trial.exit}`;
  const reason = result.reason ? ` (${result.reason})` : "";
  return result.status === "completed"
    ? undefined
    : `Its result is ${result.status}${reason}: ${excerpt(result.text)}`;
}

export function judgeDescribe(trial: Trial): Diagnosis {
  const description = descriptionOf(trial);
  const answer =
    'Answer a first line of type "describe" with {"type":"description","available":true}, then exit.';
  if (trial.ending === "not started")
    return failed(trial.exit, "Give a program that exists and is executable.");
  if (trial.ending !== "exited") return failed("It did not exit after describe.", answer);
  if (!description)
    return warning(`It gave no description, and so counts as available. ${trial.exit}`, answer);
  if (description.available) return ok(description.version && `version ${description.version}`);
  return failed(
    `It is not available: ${description.reason ?? "it gives no reason"}`,
    "Give it what it lacks, and check again.",
  );
}

export function judgeRun(trial: Trial): Diagnosis {
  const problem = shortfall(trial);
  if (!problem) return ok();
  if (resultOf(trial)) return failed(problem, "Mend the cause that the result names, and check again.");
  if (trial.ending === "timeout") {
    return failed(
      problem,
      "Read one line of stdin, not all of it, since it stays open; and flush each event.",
    );
  }
  return failed(
    problem,
    'End every run with a line such as {"type":"result","status":"completed","text":"…"}.',
  );
}

export function judgeOrder(trials: Trial[]): Diagnosis {
  const remedy = "Print exactly one result, after every other event.";
  if (!trials.some(resultOf)) return skipped("No run gave a result.");
  for (const { events } of trials) {
    const first = events.findIndex(({ type }) => type === "result");
    const next = first < 0 ? undefined : events[first + 1];
    if (next) return failed(`A ${next.type} event follows the result.`, remedy);
  }
  return ok();
}

function judgeLine(line: string): Diagnosis {
  if (Buffer.byteLength(line) > ADAPTER_LINE_BYTES_MAX)
    return failed("A line is over 16 MB.", "Shorten long texts.");
  const flaw = flawOf(line);
  if (flaw)
    return failed(flaw, "Give the field the type that ADAPTER.md names; until then the event is ignored.");
  const event = parseLine(line, adapterEventSchema);
  if (!event) {
    return warning(
      `This line is no event: ${excerpt(line)}`,
      "Print one JSON object a line, and logs on stderr.",
    );
  }
  if (event.type === "result" && event.retry_at && Number.isNaN(Date.parse(event.retry_at))) {
    return failed(
      `result.retry_at is ${excerpt(event.retry_at)}.`,
      "Give an ISO 8601 time, or leave it out.",
    );
  }
  return ok();
}

export function judgeEvents(trials: Trial[]): Diagnosis {
  const diagnoses = trials.flatMap(({ lines }) => lines.map(judgeLine));
  const worst = (status: Diagnosis["status"]) => diagnoses.find((diagnosis) => diagnosis.status === status);
  return worst("failed") ?? worst("warning") ?? ok();
}

export function judgeExit(trial: Trial): Diagnosis {
  if (resultOf(trial)?.status !== "completed") return skipped("The run did not complete.");
  if (trial.ending !== "exited") {
    return warning(
      `It still ran ${GRACE} after its result.`,
      "Exit after the result, without waiting for stdin to end.",
    );
  }
  return trial.exitCode === 0
    ? ok()
    : failed(trial.exit, "Exit with 0 after a result, or the run fails as adapter_exit.");
}

export function judgeUnknownFields(trial: Trial): Diagnosis {
  const problem = shortfall(trial);
  return problem ? failed(problem, "Ignore fields that you do not know: later versions add some.") : ok();
}

export const SAMPLE = { start: "taskyard-Gr", whole: "taskyard-Grüße-世界-🙂" };

export function judgeText(trial: Trial): Diagnosis {
  const remedy = "Read and write UTF-8, whatever the locale.";
  const problem = shortfall(trial);
  const text = resultOf(trial)?.text ?? "";
  if (problem) return failed(problem, remedy);
  if (text.includes(SAMPLE.whole)) return ok();
  if (!text.includes(SAMPLE.start))
    return skipped("The run completed, but its result does not repeat the sample.");
  return failed(`${SAMPLE.whole} came back as ${excerpt(text.slice(text.indexOf(SAMPLE.start)))}.`, remedy);
}

export function judgeNoSession(describe: Trial): Diagnosis {
  if (!descriptionOf(describe)?.resume) return skipped("It has no sessions.");
  return failed(
    "It describes itself with resume: true, but gave no session.",
    "Print a session event in each run.",
  );
}

export function judgeResume(trial: Trial, sessionId: string): Diagnosis {
  const remedy =
    "Continue the session in session_id; where that is impossible, fail with reason session_lost.";
  const now = sessionOf(trial)?.session_id ?? sessionId;
  const problem =
    now === sessionId ? shortfall(trial) : `Asked to resume ${sessionId}, it went on in ${now}.`;
  return problem ? failed(problem, remedy) : ok();
}

export function judgeStop(trial: Trial, stop: Stop): Diagnosis {
  const remedy =
    "Keep reading stdin during the run. On a cancel line, or at its end, stop the agent and exit.";
  if (!trial.interrupted) return skipped("The run ended before it could be stopped.");
  if (trial.ending !== "exited") return failed(`It still ran ${GRACE} after the ${stop}.`, remedy);
  return ok();
}

export function judgeSurvivors(trials: Trial[]): Diagnosis {
  const count = trials.reduce((sum, { survivors }) => sum + survivors, 0);
  if (count === 0) return ok();
  return failed(
    `Processes that outlived the adapter: ${count}. They have now been stopped.`,
    "Before you exit, end all that you started, also commands in a session of their own.",
  );
}
