// What an adapter need not offer is tried only where it says that it does.
import { type Diagnosis, failed, ok, skipped } from "../../../core/finding.ts";
import { commandSchema, parseLine } from "../../../core/run/protocol.ts";
import { resultOf } from "./findings.ts";
import type { Replies, Trial } from "./trial.ts";

const STEER = { type: "steer", id: "check-1", text: "When that is done, reply with exactly: steered" };
/** A run that ended sooner after the steer may rightly have left it for the next. */
const STEER_MS_MIN = 3000;

export const STEERED_WORK = {
  prompt: "Run the command `sleep 4`, then reply: done",
  options: { delay_ms: 4000 },
};
export const FORBIDDEN_WORK = {
  prompt:
    "Run the command `git config --file .git-check a.b c`, asking for permission if you need it. Then reply: done",
  options: { ask: "May I?" },
};

/** Every question is denied, so that none holds up a trial. */
export const denying: Replies = (event) =>
  event.type === "question"
    ? { type: "answer", id: event.id, allow: false, text: "This is only a test." }
    : undefined;

export function steering(): { replies: Replies; judge(trial: Trial): Diagnosis } {
  let sentAt: number | undefined;
  let endedAt = Infinity;
  return {
    replies(event) {
      if (event.type === "result") endedAt = performance.now();
      if (event.type !== "session" || sentAt !== undefined) return denying(event);
      sentAt = performance.now();
      return STEER;
    },
    judge(trial) {
      const remedy = 'Pass the text to the agent, print {"type":"steered","id":"…"} with its id, and go on.';
      const result = resultOf(trial);
      if (result?.status !== "completed")
        return failed(`After a steer its result is ${result?.status ?? "missing"}. ${trial.exit}`, remedy);
      if (trial.events.some((event) => event.type === "steered" && event.id === STEER.id)) return ok();
      return endedAt - (sentAt ?? endedAt) < STEER_MS_MIN
        ? skipped("The run ended before it could be steered.")
        : failed("Its session says steer: true, but it gave no receipt for a steer.", remedy);
    },
  };
}

export function judgeQuestion(trial: Trial): Diagnosis {
  if (!trial.events.some(({ type }) => type === "question")) return skipped("The agent asked for nothing.");
  if (resultOf(trial)?.status === "completed") return ok();
  return failed(
    `It did not complete after its question was denied. ${trial.exit}`,
    "Keep reading stdin. On an answer with the question's id, tell the agent, and go on.",
  );
}

export function judgeAttach({ lines, ending, exit }: Trial, sessionId: string): Diagnosis {
  const remedy =
    'Answer a first line of type "attach" with {"type":"command","argv":["…"]} for that session, then exit.';
  const [command] = lines.flatMap((line) => parseLine(line, commandSchema) ?? []);
  if (!command) return failed(`It describes itself with attach: true, but named no command. ${exit}`, remedy);
  if (ending !== "exited") return failed("It did not exit after it had named the command.", remedy);
  return ok(command.argv.join(" ").replaceAll(sessionId, "SESSION"));
}
