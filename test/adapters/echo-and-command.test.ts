import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  describeAdapter,
  fromRoot,
  isAlive,
  pidIn,
  runAdapter,
  startAdapter,
} from "./support/run-adapter.ts";

describe("echo", () => {
  test("repeats the prompt, and counts turns in one session", async () => {
    const first = await runAdapter("echo", { prompt: "Grüße\u2028✓" });
    const second = await runAdapter("echo", first.resume);
    expect(first.result).toEqual({ type: "result", status: "completed", text: "Grüße\u2028✓" });
    expect(first.said("message")).toHaveLength(1);
    expect(second.session).toEqual({ ...first.session, state: { turns: 2 } });
  });

  test.each([
    [
      { artifacts: ["a"], unfinished: ["b"] },
      { status: "completed", artifacts: ["a"], unfinished: ["b"] },
    ],
    [{ fail: "auth" }, { status: "failed", reason: "auth" }],
    [{ delay_ms: 1, fail: null }, { status: "completed" }],
    [{ delay_ms: "soon" }, { reason: "bad_options", text: expect.stringContaining("options.delay_ms") }],
    [{ artifacts: "a" }, { reason: "bad_options" }],
  ])("with options %j touches no file", async (options, expected) => {
    const { done, cwd } = startAdapter("echo", { options });
    expect((await done).result).toMatchObject(expected);
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("loads a few kilobytes, and no package", () => {
    const size = readFileSync(fromRoot("dist/lib/adapter-echo.js")).length;
    expect(size).toBeLessThan(10_000);
  });
});

describe("command", () => {
  const sh = (script, settings = {}) => ({ settings: { argv: ["sh", "-c", script], ...settings } });
  const asked = { prompt: "Unfinished:\n- é", brief: "The brief.", identity: "You are Ada." };

  test.each([
    ["the prompt alone", sh("cat", { brief: false }), { text: asked.prompt, unfinished: [] }],
    [
      "identity, prompt and brief from /dev/stdin",
      sh("cat /dev/stdin"),
      { text: expect.stringMatching(/^You are Ada.\n\nUnfinished:\n- é\n\nThe brief./), unfinished: [] },
    ],
    [
      "a closing block",
      sh("printf 'Artifacts: a.txt\\nUnfinished: Why?'"),
      { status: "completed", artifacts: ["a.txt"], unfinished: ["Why?"] },
    ],
    [
      "a failure, with the end of stderr",
      sh("seq 100000 >&2; exit 3"),
      {
        status: "failed",
        reason: "command_failed",
        text: expect.stringMatching(/status 3.{0,2100}100000$/s),
      },
    ],
    ["death by a signal", sh("kill -9 $$"), { status: "failed", text: expect.stringContaining("SIGKILL") }],
    ["a number as an argument", { settings: { argv: ["echo", 5] } }, { text: "5" }],
    ["a missing program", { settings: { argv: ["./absent"] } }, { reason: "unavailable" }],
    ["no argv", { settings: {} }, { reason: "bad_settings", text: expect.stringContaining("settings.argv") }],
    ["argv as one text", { settings: { argv: "cat -n" } }, { reason: "bad_settings" }],
    [
      "argv among the options",
      { ...sh("echo ours"), options: { argv: ["echo", "theirs"] } },
      { text: "ours" },
    ],
  ])("gives %s", async (_, request, expected) => {
    const { result, session } = await runAdapter("command", { ...asked, ...request });
    expect(result).toMatchObject(expected);
    expect(session).toBeUndefined();
  });

  test("keeps the start and the end of a flood, within the limit of a line", async () => {
    const { result } = await runAdapter("command", sh("echo start; head -c 30000000 /dev/zero; echo end"));
    expect([result.text.slice(0, 5), result.text.slice(-3)]).toEqual(["start", "end"]);
    expect(JSON.stringify(result).length).toBeLessThan(16_000_000);
  });

  test("does not wait for a process that keeps its stdout", async () => {
    const { result } = await runAdapter("command", sh("sleep 300 & echo $!"));
    process.kill(Number(result.text));
    expect(result.status).toBe("completed");
  });

  test("is available when its program exists", async () => {
    expect(await describeAdapter("command", { argv: ["cat"] })).toMatchObject({
      available: true,
      resume: false,
    });
    expect(await describeAdapter("command", { argv: ["absent"] })).toMatchObject({ available: false });
  });
});

describe("a stop ends a command that has its own session and ignores signals", () => {
  const stubborn = `process.on("SIGINT", Date).on("SIGTERM", Date);
    require("fs").writeFileSync("slow.pid", String(process.pid)); setTimeout(Date, 120000)`;
  const starts = `require("child_process").spawn(process.execPath, ["-e", ${JSON.stringify(stubborn)}], { detached: true })`;
  const cli = [process.execPath, "-e", starts, "--"];
  const deafCli = [process.execPath, "-e", `process.on("SIGINT", Date); ${starts}`, "--"];

  test.each([
    ["command", "cancel", { argv: cli }, (run) => run.cancel()],
    ["command", "SIGTERM", { argv: cli }, (run) => run.child.kill()],
    ["opencode", "the end of stdin", { program: cli }, (run) => run.child.stdin.end()],
    ["claude", "cancel, when the CLI ignores it too", { program: deafCli }, (run) => run.cancel()],
    ["acp", "cancel before the handshake", { argv: cli }, (run) => run.cancel()],
  ])("%s, on %s", async (adapter, _, settings, stop) => {
    const run = startAdapter(adapter, { settings });
    const pid = () => pidIn(join(run.cwd, "slow.pid"));
    await expect.poll(pid).toBeGreaterThan(0);
    stop(run);
    expect(await run.done).toMatchObject({ code: 0, result: { status: "cancelled" } });
    await expect.poll(() => isAlive(pid()), { timeout: 10_000 }).toBe(false);
  });
});
