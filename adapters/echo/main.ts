// A backend with no model, for demos and tests. It loads no package, so that it starts as fast as Node.
import { setTimeout as sleep } from "node:timers/promises";
import { Failure, type Fields, report } from "../shared/protocol.ts";
import { serve } from "../shared/serve.ts";

const DELAY_MS_MAX = 2 ** 31 - 1;

const isText = (value: unknown): value is string => typeof value === "string";
const isList = (value: unknown): value is string[] => Array.isArray(value) && value.every(isText);
const isDelay = (value: unknown): value is number =>
  typeof value === "number" && value >= 0 && value <= DELAY_MS_MAX;

function option<T>(options: Fields, name: string, fits: (value: unknown) => value is T, wanted: string) {
  const value = options[name] ?? undefined;
  if (value === undefined || fits(value)) return value;
  throw new Failure("bad_options", `options.${name} must be ${wanted}, not ${JSON.stringify(value)}.`);
}

serve({
  resume: true,
  version: async () => "1",
  async run({ prompt, options, session_id, session_state }, stop) {
    const delayMs = option(options, "delay_ms", isDelay, `a number from 0 to ${DELAY_MS_MAX}`);
    const artifacts = option(options, "artifacts", isList, "a list of paths");
    const unfinished = option(options, "unfinished", isList, "a list of texts");
    const fail = option(options, "fail", isText, "a reason, as text");

    const turns = ((session_state as { turns?: number } | null)?.turns ?? 0) + 1;
    report.session(session_id ?? `echo-${Date.now().toString(36)}-${process.pid}`, { turns });
    report.progress("message", `Echoing turn ${turns}.`);
    if (delayMs) await sleep(delayMs, undefined, { signal: stop });
    if (fail) throw new Failure(fail, `Failed as options.fail asked: ${fail}`);
    return { status: "completed", text: prompt, artifacts, unfinished };
  },
});
