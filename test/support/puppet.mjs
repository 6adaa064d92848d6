// An adapter for tests. It notes each start, then follows the steps in its prompt's last `STEPS` line, or
// in `options.runs[run - 1]`, and reports `completed` unless a step says otherwise.
//
//   { sh: "command" }   runs it in cwd and waits      { emit: {…} }, { print: "text" }   writes a line
//   { until: "name" }   waits for that note           { result: {…} }   reports it, and goes on
//   { exit: 3 }         exits at once                 { deaf: true }    ignores cancel, EOF and SIGTERM
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, writeSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const notes = process.env.PUPPET_NOTES;
const print = (text) => new Promise((done) => process.stdout.write(`${text}\n`, done));
const emit = (event) => print(JSON.stringify(event));
const input = createInterface({ input: process.stdin });
const request = JSON.parse((await once(input, "line"))[0]);
if (request.type === "describe") {
  writeSync(
    1,
    `${JSON.stringify({ type: "description", available: request.settings.available ?? true, version: "1.0", resume: true })}\n`,
  );
  process.exit(0);
}

let isDeaf = false;
let hasReported = false;
const leave = () => isDeaf || process.exit(0);
input.on("line", leave).on("close", leave);
process.on("SIGTERM", leave);
process.stdout.on("error", leave);

const actions = {
  sh: (command) =>
    once(spawn("/bin/sh", ["-c", command], { stdio: ["ignore", "inherit", "inherit"] }), "exit"),
  emit,
  print,
  exit: (code) => process.exit(code),
  deaf() {
    isDeaf = true;
  },
  async until(name) {
    while (!existsSync(join(notes, name))) {
      if (!existsSync(notes)) process.exit(1);
      await sleep(20);
    }
  },
  result(fields) {
    hasReported = true;
    return emit({ type: "result", status: "completed", text: "Done.", ...fields });
  },
};

const written = [...request.prompt.matchAll(/^STEPS (.*)$/gm)].at(-1)?.[1];
const steps =
  request.options.runs?.[request.run - 1] ?? request.settings.steps ?? JSON.parse(written ?? "[]");
isDeaf = steps[0]?.deaf === true;
await emit({
  type: "session",
  session_id: request.session_id ?? `session-${process.pid}`,
  state: { run: request.run },
});
const start = { ...request, pid: process.pid, supervisor: process.ppid, env: process.env };
appendFileSync(join(notes, "starts.jsonl"), `${JSON.stringify(start)}\n`);
for (const step of steps) for (const [name, value] of Object.entries(step)) await actions[name](value);
if (!hasReported) await actions.result({ text: `Done: ${request.prompt.slice(0, 200)}` });
process.exit(0);
