import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fileStoreTest, newYard, PUPPET, script } from "../support/yard.ts";

test("submit, repeat, continue, read both results, accept and start a dependent", async () => {
  const yard = newYard();
  const lead = await yard.connect();

  expect(await lead.submit("a", "first")).toMatchObject({
    ok: true,
    duplicate: false,
    task: { id: "a" },
  });
  expect(await lead.submit("a", "first")).toMatchObject({ ok: true, duplicate: true });
  const first = await lead.settled("a");
  expect(first).toMatchObject({
    state: "completed",
    run: 1,
    next: ["continue", "accept", "discard", "verify"],
  });
  const dependent = await lead.submit("b", "second", { depends_on: ["a"] });
  expect(dependent.task).toMatchObject({ state: "approved", run: 0, blocked_by: ["a"], next: ["cancel"] });
  expect(await lead.control("start", "b", 0)).toMatchObject({ ok: false, code: "blocked" });

  const again = await lead.control("continue", "a", 1, { request_id: "r", prompt: "more", wait_s: 60 });
  expect(again).toMatchObject({
    duplicate: false,
    task: { state: "completed", run: 2, session_id: first.session_id },
  });
  expect(yard.starts("a")[1]).toMatchObject({
    session_id: first.session_id,
    session_state: { run: 1 },
    prompt: "more",
  });
  expect(await lead.query("result", "a", { run: 1 })).toMatchObject({ run: 1, text: "Done: first" });
  expect(await lead.query("result", "a")).toMatchObject({ run: 2, text: "Done: more" });

  expect(await lead.control("accept", "a", 1)).toMatchObject({ code: "stale_run", task: { run: 2 } });
  expect(await lead.control("accept", "a", 2)).toMatchObject({ ok: true, task: { state: "accepted" } });
  expect(await lead.control("accept", "a", 2)).toMatchObject({ ok: true });
  expect(await lead.control("start", "b", 0, { wait_s: 60 })).toMatchObject({ task: { state: "completed" } });
  expect(yard.starts("b")[0].brief).toContain("> Done: more");
  expect(yard.starts()).toHaveLength(3);
});

test("the same id with other input is a conflict that names the fields", async () => {
  const lead = await newYard().connect();
  await lead.submit("a", "work", { start: false, options: { x: 1, y: 2 } });
  const same = { options: { y: 2, x: 1 }, timeout_s: 3600, priority: "normal", cwd: ".", depends_on: [] };
  expect(await lead.submit("a", "work", same)).toMatchObject({ duplicate: true, task: { run: 0 } });
  const other = await lead.submit("a", "play", { timeout_s: 5, options: { x: 1, y: 2 } });
  expect(other).toMatchObject({ code: "conflict", task: { id: "a" } });
  expect(other.error).toContain("another prompt, timeout_s.");
});

test("a request_id is a repeat whatever has happened since, and a conflict with another prompt", async () => {
  const yard = newYard();
  const lead = await yard.connect();
  await lead.run("a", "work");
  await lead.control("continue", "a", 1, { request_id: "r1", prompt: "two", wait_s: 60 });
  await lead.control("continue", "a", 2, { request_id: "r2", prompt: "three", wait_s: 60 });
  await lead.control("accept", "a", 3);
  const repeat = await lead.control("continue", "a", 1, { request_id: "r1", prompt: "two" });
  expect(repeat).toMatchObject({ duplicate: true, task: { state: "accepted", run: 3 } });
  expect(await lead.control("continue", "a", 3, { request_id: "r1", prompt: "x" })).toMatchObject({
    code: "conflict",
  });
  expect(yard.starts()).toHaveLength(3);
});

test("next leaves out a run that the gate would refuse", async () => {
  const lead = await newYard().connect();
  await lead.submit("risky", "work", { risk_level: "high" });
  expect((await lead.control("cancel", "risky", 0)).task.next).toEqual(["discard"]);
  await lead.submit("early", "work", { depends_on: ["risky"] });
  expect((await lead.control("cancel", "early", 0)).task.next).toEqual(["discard"]);
  const over = script({ emit: { type: "usage", input_tokens: 2 } });
  expect((await lead.run("costly", over, { max_tokens: 1 })).next).toEqual(["continue", "discard", "verify"]);
});

test("continuing an accepted task blocks its dependents again", async () => {
  const lead = await newYard().connect();
  await lead.run("a", "work");
  await lead.control("accept", "a", 1);
  await lead.submit("b", "next", { depends_on: ["a"], start: false });
  await lead.control("continue", "a", 1, { request_id: "r", prompt: "more", wait_s: 60 });
  expect(await lead.control("start", "b", 0)).toMatchObject({ code: "blocked", task: { blocked_by: ["a"] } });
  await lead.submit("c", "last", { depends_on: ["b"] });
  expect(await lead.control("discard", "a", 2)).toMatchObject({
    task: { state: "discarded" },
    stranded: ["b", "c"],
  });
});

test("revise holds from its run on, and a new backend or fresh_session starts from the brief", async () => {
  const yard = newYard({ backends: { other: { adapter: PUPPET, model: "theirs" } } });
  const lead = await yard.connect();
  const go = (run, rest) =>
    lead.control("continue", "a", run, { request_id: `r${run}`, prompt: "on", wait_s: 60, ...rest });
  await lead.run("a", "the original", { model: "small", options: { k: 1 } });
  await go(1, { revise: { model: "large" } });
  await go(2, { fresh_session: true });
  await go(3, { revise: { backend: "other" } });
  const [first, second, third, fourth] = yard.starts("a");
  expect(second).toMatchObject({ model: "large", session_id: `session-${first.pid}`, options: { k: 1 } });
  expect(second.brief).not.toContain("the original");
  expect(third).toMatchObject({ model: "large", session_id: null, session_state: null });
  expect(third.brief).toMatch(/The original task\n\nthe original.*Run 2 \(completed\)/s);
  expect(fourth).toMatchObject({ model: "theirs", session_id: null });
  expect(await lead.query("get", "a")).toMatchObject({
    task: { backend: "other" },
    input: { backend: "puppet", model: "small" },
  });
  expect(await lead.submit("a", "the original", { model: "small", options: { k: 1 } })).toMatchObject({
    duplicate: true,
  });
});

test("only the operator approves, and a cancel is no way round the gate", async () => {
  const yard = newYard({ backends: { trusted: { adapter: PUPPET, max_auto_risk: "high" } } });
  const lead = await yard.connect();
  const asked = await lead.submit("a", "work", { requires_approval: true, workflow_mode: "auto" });
  expect(asked.task).toMatchObject({ state: "pending-approval", blocked_by: ["approval"], next: ["cancel"] });
  expect(await lead.control("start", "a", 0)).toMatchObject({ code: "wrong_state" });
  expect(await yard.cli(["approve", "a"])).toMatchObject({ exitCode: 0 });
  expect(await lead.settled("a")).toMatchObject({ state: "completed" });

  expect((await lead.submit("risky", "work", { risk_level: "medium" })).task.state).toBe("pending-approval");
  await lead.control("cancel", "risky", 0);
  expect(await lead.control("continue", "risky", 0, { request_id: "r" })).toMatchObject({ code: "blocked" });
  expect(await lead.control("verify", "risky", 0)).toMatchObject({ code: "blocked" });

  await lead.run("moved", "work", { backend: "trusted", risk_level: "high" });
  const move = { request_id: "r", prompt: "on", revise: { backend: "puppet" } };
  expect(await lead.control("continue", "moved", 1, move)).toMatchObject({ code: "blocked" });
});

test("past max_parallel a run waits, and the run that frees the slot starts the most urgent", async () => {
  const yard = newYard({ limits: { max_parallel: 1 } });
  const lead = await yard.connect();
  await lead.submit("first", script({ until: "go" }));
  await yard.started("first");
  const waiting = await lead.submit("normal", "work");
  expect(waiting.task).toMatchObject({ state: "approved", run: 0, blocked_by: ["max_parallel"] });
  await lead.submit("urgent", "work", { priority: "urgent" });
  await lead.submit("dropped", "never mind");
  expect(await lead.control("start", "normal", 0)).toMatchObject({ ok: true, task: { run: 0 } });
  expect(await lead.control("cancel", "dropped", 0)).toMatchObject({ task: { state: "cancelled" } });

  await lead.client.close();
  yard.release("go");
  await yard.started("normal");
  expect(yard.starts().map(({ task_id }) => task_id)).toEqual(["first", "urgent", "normal"]);
});

fileStoreTest("a run gets the environment of whoever asked for it, less our secrets", async () => {
  const yard = newYard({ backends: { puppet: { adapter: PUPPET, env: { OWN: 1 } } } });
  const secrets = { TASK_QUEUE_API_SECRET: "s", TASK_QUEUE_TOKEN_BOB: "s", TASK_QUEUE_TOKEN: "s" };
  const asker = await yard.connect([], { env: { WHO: "asker", ...secrets } });
  const reviewer = await yard.connect([], { env: { WHO: "reviewer" } });
  await asker.run("a", "work");
  await asker.submit("b", "work", { depends_on: ["a"], workflow_mode: "auto" });
  const kept = join(yard.home, "environments");
  expect(readdirSync(kept).map((name) => statSync(join(kept, name)).mode & 0o777)).toEqual([0o600]);

  await reviewer.control("accept", "a", 1);
  await reviewer.settled("b");
  const { env } = yard.starts("b")[0];
  expect(env).toMatchObject({ WHO: "asker", OWN: "1", TASKYARD_HOME: yard.home });
  expect(Object.keys(env).filter((name) => /TASK_QUEUE|SUPERVISOR/.test(name))).toEqual([]);
  await expect.poll(() => readdirSync(kept)).toEqual([]);
  expect(statSync(yard.home).mode & 0o777).toBe(0o700);
});

test("max_unreviewed holds back an automatic start until work is reviewed", async () => {
  const lead = await newYard({ limits: { max_unreviewed: 1 } }).connect();
  await lead.run("a", "work");
  const held = await lead.submit("b", "work", { workflow_mode: "auto" });
  expect(held.task).toMatchObject({ run: 0, blocked_by: ["max_unreviewed"] });
  await lead.control("accept", "a", 1);
  expect(await lead.settled("b")).toMatchObject({ state: "completed" });
  await lead.submit("c", "work", { workflow_mode: "auto" });
  expect(await lead.control("start", "c", 0, { wait_s: 60 })).toMatchObject({ task: { run: 1 } });
});

test("an agent controls only what it submitted", async () => {
  const yard = newYard();
  const [alice, bob] = await Promise.all(["alice", "bob"].map((name) => yard.connect(["--as", name])));
  await alice.run("a", "work");
  expect(await bob.control("accept", "a", 7)).toMatchObject({ code: "forbidden", task: { next: [] } });
  expect(await alice.control("accept", "a", 1)).toMatchObject({ ok: true });
});
