import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeRepository } from "../support/git.ts";
import { isAlive, kill, newYard } from "../support/yard.ts";
import { atTerminal, hasTerminal, json, NO_TERMINAL, progress, puppet } from "./support.ts";

const controlOf =
  (yard) =>
  (action, run, ...flags) =>
    json(yard, action, "t", "--expected-run", String(run), ...flags);

test("a task goes from approval to acceptance", async () => {
  const yard = newYard();
  const control = controlOf(yard);
  await yard.cli([...puppet("t"), "--requires-approval", "--no-start", "--artifact", "out.md"]);
  expect(await control("approve", 1)).toMatchObject({ exitCode: 1, code: "stale_run" });
  expect(await json(yard, "approve", "t")).toMatchObject({ exitCode: 0, task: { state: "approved" } });
  expect(await control("start", 0, "--follow")).toMatchObject({
    exitCode: 1,
    task: { state: "completed", run: 1 },
  });

  const refused = await yard.cli(["accept", "t", "--expected-run", "1"]);
  expect(refused).toMatchObject({ exitCode: 1, stdout: "" });
  expect(refused.stderr).toMatch(
    /^evidence_failed: .*\nNext: taskyard continue t --expected-run 1\n.*--override/,
  );
  expect(await control("verify", 1)).toMatchObject({ exitCode: 1 });
  yard.write("out.md", "By hand");
  expect(await control("verify", 1)).toMatchObject({ exitCode: 0, task: { evidence: { passed: true } } });
  expect(await control("accept", 0)).toMatchObject({ exitCode: 1, code: "stale_run" });
  expect(await control("accept", 1, "--note", "Fine")).toMatchObject({
    exitCode: 0,
    task: { state: "accepted" },
  });
  expect((await json(yard, "show", "t")).history.at(-1)).toMatchObject({ actor: "operator", note: "Fine" });
});

test("continue takes its prompt, its request id and its revisions in each form", async () => {
  const yard = newYard();
  const control = controlOf(yard);
  await yard.cli(puppet("t"));
  const again = [
    "Again",
    "--request-id",
    "r",
    "--revise",
    '{"model":"big","max_tokens":5}',
    "--max-tokens=9",
    "--check=true",
    "-f",
  ];
  expect(await control("continue", 1, ...again)).toMatchObject({
    exitCode: 0,
    duplicate: false,
    task: { run: 2 },
  });
  expect(await control("continue", 1, ...again)).toMatchObject({
    exitCode: 0,
    duplicate: true,
    task: { run: 2 },
  });
  expect((await json(yard, "show", "t")).revised).toEqual({ model: "big", max_tokens: 9, checks: ["true"] });
  await control("continue", 2, "--prompt", "Afresh", "--fresh-session", "--wait-s", "100");
  await yard.cli(["continue", "t", "-", "--expected-run", "3", "-f"], { input: "Piped\n" });
  expect(yard.starts().slice(1)).toMatchObject([
    { prompt: "Again", model: "big", session_id: expect.any(String) },
    { prompt: "Afresh", session_id: null },
    { prompt: "Piped" },
  ]);
});

test("cancel stops the run, and discard names what that strands", async () => {
  const yard = newYard();
  await yard.cli([...puppet("t", { until: "never" }), "--detach"]);
  await yard.cli([...puppet("later"), "--depends-on", "t"]);
  const { pid } = await yard.started("t");
  expect(await controlOf(yard)("cancel", 1, "--wait-s", "100")).toMatchObject({
    exitCode: 0,
    task: { state: "cancelled" },
  });
  expect(isAlive(pid)).toBe(false);
  expect((await yard.cli(["discard", "t", "--expected-run", "1"])).stdout).toMatch(
    /^t: discarded.*\n.*start: later/,
  );
});

test("a run whose supervisor dies ends as unknown, and reconcile shows the facts and settles it", async () => {
  const yard = newYard();
  const child = yard.cli(puppet("t", progress("half way"), { until: "never" }));
  const { pid, supervisor } = await yard.started("t");
  await expect.poll(async () => (await yard.cli(["logs", "t"])).stdout).toContain("half way");
  kill(supervisor);
  expect(await child).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("Next: taskyard reconcile t"),
  });
  await expect.poll(() => isAlive(pid)).toBe(false);
  expect((await yard.cli(["reconcile", "t", "--expected-run", "1"])).stdout).toMatch(
    /alive: 0\n\nLast event\n.*half way/,
  );
  expect((await json(yard, "gc", "--older-than", "0")).kept).toMatchObject([
    { id: "t", what: "logs of run 1" },
  ]);
  const settled = await controlOf(yard)("reconcile", 1, "--outcome", "failed", "--note", "Lost");
  expect(settled).toMatchObject({ exitCode: 0, task: { state: "failed" } });
});

test("merge lands an accepted worktree", async () => {
  const yard = newYard();
  makeRepository(yard.work, { "a.txt": "one\n" });
  await yard.cli([
    ...puppet("t", { sh: "echo two >> a.txt" }),
    "--isolation",
    "worktree",
    "--check",
    "true",
    "--accept",
    "checks",
  ]);
  expect(await controlOf(yard)("merge", 1)).toMatchObject({ exitCode: 0, task: { merged: true } });
  expect(readFileSync(join(yard.work, "a.txt"), "utf8")).toBe("one\ntwo\n");
});

test("at a terminal a control shows the run and asks, and the answer holds for that run alone", async ({
  skip,
}) => {
  skip(!hasTerminal, NO_TERMINAL);
  const yard = newYard();
  const lead = await yard.connect();
  await lead.run("t", "The first result", { backend: "echo" });
  async function accept(run, keys, meanwhile = () => {}) {
    const terminal = atTerminal(yard, ["accept", "t"]);
    await terminal.shows(`Accept t at run ${run}? [y/N]`);
    await meanwhile();
    terminal.type(keys);
    return {
      exitCode: await terminal.exitCode(),
      screen: terminal.screen(),
      state: (await lead.task("t")).state,
    };
  }
  for (const keys of ["\r", "\x03", "\x04"])
    expect(await accept(1, keys)).toEqual({
      exitCode: 1,
      state: "completed",
      screen: expect.stringContaining("Nothing was changed"),
    });
  const rework = () =>
    lead.control("continue", "t", 1, { request_id: "r", prompt: "The second result", wait_s: 100 });
  expect(await accept(1, "y\r", rework)).toEqual({
    exitCode: 1,
    state: "completed",
    screen: expect.stringContaining("stale_run"),
  });
  expect(await accept(2, "Yes\r")).toEqual({
    exitCode: 0,
    state: "accepted",
    screen: expect.stringContaining("The second result"),
  });
});

test("at a terminal there is colour, unless NO_COLOR is set, and a typed Ctrl-C spares the run", async ({
  skip,
}) => {
  skip(!hasTerminal, NO_TERMINAL);
  const yard = newYard();
  const terminal = atTerminal(yard, puppet("t", { until: "go" }));
  await terminal.shows("run 1 on puppet; Ctrl-C leaves it running");
  terminal.type("\x03");
  expect(await terminal.exitCode()).toBe(1);
  expect(terminal.screen()).toContain("\x1b[36min-progress");
  yard.release("go");
  expect(await json(yard, "wait", "t")).toMatchObject({ tasks: [{ state: "completed" }] });
  const plain = atTerminal(yard, ["list"], { NO_COLOR: "1" });
  await plain.exitCode();
  expect(plain.screen()).toContain("t   completed");
  expect(plain.screen()).not.toContain("\x1b");
});
