import { expect, test } from "vitest";
import { fileStoreTest, newYard, script } from "../support/yard.ts";

const printBytes = (count) => ({ sh: `head -c ${count} /dev/zero | tr '\\0' x; echo` });
const MB = 1024 * 1024;
const remote = { emit: { type: "session", session_id: "far", remote: true } };

const cases = [
  [
    "noise",
    [{ print: "hello" }, { print: "{broken" }, { print: '{"type":"new"}' }, { print: "[]" }],
    { state: "completed" },
  ],
  [
    "a crash",
    [{ sh: "echo boom >&2" }, { exit: 3 }],
    { state: "failed", reason: "no_result", detail: expect.stringMatching(/status 3.*boom/) },
  ],
  ["a silent exit", [{ exit: 0 }], { state: "failed", reason: "no_result" }],
  [
    "a malformed result",
    [{ result: { unfinished: [{ item: "x" }] } }],
    { state: "failed", reason: "no_result", detail: expect.stringContaining("result.unfinished.0") },
  ],
  ["success, then a bad exit", [{ result: {} }, { exit: 1 }], { state: "failed", reason: "adapter_exit" }],
  [
    "a failure, then a bad exit",
    [{ result: { status: "failed", reason: "auth" } }, { exit: 1 }],
    { state: "failed", reason: "auth" },
  ],
  ["a result, and no exit", [{ deaf: true }, { result: {} }, { until: "never" }], { state: "completed" }],
  [
    "two results",
    [{ result: { status: "failed" } }, { result: {} }],
    { state: "failed", reason: "reported" },
  ],
  [
    "a result with nulls",
    [{ result: { artifacts: null, unfinished: null, reason: null } }],
    { state: "completed" },
  ],
  [
    "a result with no newline",
    [{ sh: `printf '{"type":"result","status":"completed"}'` }, { exit: 0 }],
    { state: "completed" },
  ],
  ["a result of unknown", [{ result: { status: "unknown" } }], { state: "unknown", reason: "reported" }],
  ["a remote run with no result", [remote, { exit: 0 }], { state: "unknown", reason: "remote" }],
  ["a remote run with one", [remote], { state: "completed" }],
  ["a line of 16 MB", [printBytes(16 * MB)], { state: "completed" }],
  ["a longer line", [printBytes(16 * MB + 1)], { state: "failed", reason: "line_too_long" }],
];

test("an adapter ends as the protocol's table says", async () => {
  const lead = await newYard().connect();
  for (const [index, [name, steps, expected]] of cases.entries()) {
    expect.soft(await lead.run(`t${index}`, script(...steps)), name).toMatchObject(expected);
  }
  const { events } = await lead.query("events", "t0");
  expect(events.map(({ type }) => type)).toEqual(["session", "log", "log", "log", "log", "result"]);
});

// On PostgreSQL no runner offers such a backend, and its tasks wait.
fileStoreTest("an adapter that cannot be started fails with the cause", async () => {
  const lead = await newYard({ backends: { gone: { adapter: ["/no/such/program"] } } }).connect();
  expect(await lead.run("a", "work", { backend: "gone" })).toMatchObject({
    state: "failed",
    detail: expect.stringContaining("/no/such/program"),
  });
  const { backends } = await lead.call("agent_backends");
  expect(backends.map(({ name, available }) => [name, available])).toEqual([
    ["echo", true],
    ["claude", false],
    ["codex", false],
    ["gemini", false],
    ["opencode", false],
    ["puppet", true],
    ["gone", false],
  ]);
});

test("a result that comes after a stop began keeps its text, and changes nothing else", async () => {
  const yard = newYard({ limits: { stop_grace_s: 60 } });
  const lead = await yard.connect();
  const over = { emit: { type: "usage", input_tokens: 11 } };
  expect(
    await lead.run("a", script({ deaf: true }, over, { result: { text: "late" } }), { max_tokens: 10 }),
  ).toMatchObject({ state: "failed", reason: "budget" });
  expect(await lead.query("result", "a")).toMatchObject({ text: "late" });
});

test("a run whose result came before the cancel keeps its true outcome", async () => {
  const yard = newYard({ limits: { stop_grace_s: 60 } });
  const lead = await yard.connect();
  await lead.submit("a", script({ deaf: true }, { result: {} }, { until: "go" }));
  await expect.poll(async () => (await lead.query("events", "a")).events.at(-1)?.type).toBe("result");
  await lead.control("cancel", "a", 1);
  yard.release("go");
  expect(await lead.settled("a")).toMatchObject({ state: "completed" });
});

test("past 64 MB of events progress is dropped, and the result still counts", async () => {
  const lead = await newYard().connect();
  const line = JSON.stringify({ type: "progress", text: "x".repeat(3000) });
  const { uuid, state } = await lead.run("a", script({ sh: `yes '${line}' | head -n 25000` }));
  expect(state).toBe("completed");
  const tail = await lead.pages("events", uuid, { cursor: `e1-${64 * MB}` });
  const events = tail.flatMap((page) => page.events).slice(1);
  expect(events).toMatchObject([{ type: "log", text: expect.stringContaining("64 MB") }, { type: "result" }]);
});
