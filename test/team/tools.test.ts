import { existsSync, writeFileSync } from "node:fs";
import { join as path } from "node:path";
import { expect, test } from "vitest";
import { tryLock } from "../../src/platform/lock.ts";
import { makeRepository } from "../support/git.ts";
import { serveHttp } from "../support/http.ts";
import { kill, newYard } from "../support/yard.ts";
import { asTeammate, foreignRecord, join, leadOf, roster } from "./support.ts";

const bytesOf = (reply) => Buffer.byteLength(JSON.stringify(reply));

test("claims go by inbox, then priority, then age, and take only what is free and the caller's", async () => {
  const yard = newYard();
  const [lead, alice] = await Promise.all([
    leadOf(yard),
    join(yard, "alice", "--role", "coder", "--team", "web"),
  ]);
  const identity = { name: "alice", role: "coder", team: "web" };
  expect(await alice.claim()).toEqual({ ok: true, identity, task: null, prompt: null, brief: null });

  await lead.post("old");
  await lead.post("role", { target_agent: "coder" });
  await lead.post("urgent", { priority: "urgent" });
  await lead.post("own", { target_agent: "alice" });
  await lead.post("bobs", { target_agent: "bob" });
  await lead.post("unapproved", { requires_approval: true });
  await lead.post("later", { depends_on: ["old"] });
  await lead.submit("supervised", "x", { start: false });
  await lead.send("coder", "For a teammate who is called coder");
  await lead.send("alice", "Hello");

  const first = await alice.claim();
  expect(first).toMatchObject({
    identity,
    prompt: "Hello",
    message: { from: "orchestrator", kind: "message" },
  });
  const order = [];
  for (let reply = await alice.claim(); reply.task; reply = await alice.claim()) {
    expect(reply).toMatchObject({
      identity,
      prompt: `Do ${reply.task.id}`,
      task: { owner: "alice", run: 1 },
    });
    order.push(reply.task.id);
  }
  expect(order).toEqual(["own", "urgent", "old", "role"]);

  for (const [id, code] of [
    ["old", "conflict"],
    ["bobs", "forbidden"],
    ["unapproved", "wrong_state"],
    ["supervised", "wrong_state"],
    ["later", "blocked"],
    ["nothing", "not_found"],
  ]) {
    expect(await alice.claim({ id }), id).toMatchObject({ ok: false, code });
  }

  const waiting = alice.claim({ id: "later", wait_s: 100 });
  await alice.report("old", { output: "The old result" });
  expect(await alice.claim()).toMatchObject({ task: null });
  await lead.control("accept", "old", 1);
  expect(await waiting).toMatchObject({
    task: { id: "later" },
    brief: expect.stringContaining("> The old result"),
  });
  expect(await alice.claim({ id: "old" })).toMatchObject({ code: "wrong_state" });

  const id = "0a41c7e2-1111-4222-8333-444455556666";
  writeFileSync(path(yard.queue, "20260302-091507-0a41c7e2.yml"), foreignRecord(id, "alice"));
  expect(await alice.claim()).toMatchObject({ task: { id }, prompt: "Keep seven days." });
});

test("a claim waits for a task whose writer still holds its lock", async () => {
  const yard = newYard();
  const [lead, alice] = await Promise.all([leadOf(yard), join(yard, "alice")]);
  const { task } = await lead.post("a");
  await alice.whoami();
  const lock = tryLock(path(yard.queue, ".locks", `${task.uuid}.lock`));
  const claiming = alice.claim();
  // Calls that start later and touch more show that the claim has met the lock.
  for (let call = 0; call < 10; call++) await alice.whoami();
  lock.release();
  expect(await claiming).toMatchObject({ task: { id: "a" } });
});

test("messages are sent once, kept for strangers, and refused for bad names", async () => {
  const yard = newYard({ agents: { carol: { role: "tester" } } });
  const [lead, alice] = await Promise.all([leadOf(yard), join(yard, "alice", "--role", "coder")]);
  await alice.whoami();

  const sent = await Promise.all([1, 2].map(() => lead.send("alice", "Hi", { request_id: "r" })));
  expect(sent.map(({ duplicate }) => duplicate).sort()).toEqual([false, true]);
  expect(sent[0].notice).toBeUndefined();
  expect(await lead.send("alice", "Other", { request_id: "r" })).toMatchObject({ code: "conflict" });
  expect(await alice.send("orchestrator", "Hi", { request_id: "r" })).toMatchObject({ duplicate: false });
  expect((await alice.whoami()).inbox).toMatchObject([
    { summary: "Hi", from: "orchestrator", kind: "message" },
  ]);

  for (const to of ["operator", "Any", "../alice", "a/b", ""])
    expect(await lead.send(to, "Hi"), to).toMatchObject({ ok: false, code: "invalid_input" });
  expect(await lead.send("alice", "x".repeat(300_000))).toMatchObject({ code: "limit_exceeded" });
  for (const to of ["alcie", "coder"])
    expect((await lead.send(to, "Hi")).notice).toContain(`Nobody of the name ${to} is known`);
  expect((await lead.send("carol", "Hi")).notice).toBeUndefined();
  for (const [target_agent, isKnown] of [
    ["coder", true],
    ["tester", true],
    ["any", true],
    ["codr", false],
  ])
    expect((await lead.post(target_agent, { target_agent })).notice === undefined, target_agent).toBe(
      isKnown,
    );

  const { task } = await alice.claim();
  await alice.report(task.id);
  expect(await lead.task(task.id)).toMatchObject({ state: "completed" });
  expect(await (await join(yard, "alcie")).claim()).toMatchObject({ prompt: "Hi" });
});

test("whoami restores the claims, and long replies come in pages", async () => {
  const yard = newYard();
  const [lead, alice] = await Promise.all([leadOf(yard), join(yard, "alice")]);
  const prompt = `Long\n${'é"字'.repeat(6000)}`;
  await lead.post("long", { prompt, materials: ["notes.md"] });
  const first = await alice.claim();
  for (const more of [
    (cursor) => alice.whoami({ id: "long", cursor }),
    (cursor) => lead.query("get", "long", { cursor }),
  ]) {
    const pages = [first];
    while (pages.at(-1).next_cursor) pages.push(await more(pages.at(-1).next_cursor));
    expect(Math.max(...pages.map(bytesOf))).toBeLessThan(10_000);
    expect(pages.map((page) => page.prompt).join("") === prompt).toBe(true);
    expect(pages.map((page) => page.brief).join("")).toContain("notes.md");
  }
  expect(await lead.whoami({ id: "long" })).toMatchObject({ code: "forbidden" });

  for (let n = 0; n < 70; n++) await lead.send("alice", "word ".repeat(50));
  const restored = await (await join(yard, "alice")).whoami();
  expect(restored).toMatchObject({ identity: { name: "alice" }, claims: [{ id: "long", run: 1 }] });
  expect(restored.inbox.length + restored.inbox_left_out).toBe(70);
  expect(bytesOf(restored)).toBeLessThan(10_000);
});

test("a lease lasts while its server lives, and then the task is unknown and never offered again", async () => {
  const yard = newYard();
  const [lead, first, second] = await Promise.all([leadOf(yard), join(yard, "alice"), join(yard, "alice")]);
  await lead.post("a");
  await first.claim({ lease_s: 5 });
  const leaseEnd = async () => Date.parse((await second.whoami()).claims[0].lease_until);
  await expect.poll(leaseEnd).toBeGreaterThan(await leaseEnd());
  kill(first.pid);
  expect(await lead.settled("a")).toMatchObject({ state: "unknown", reason: "lease_expired" });
  expect(await second.claim()).toMatchObject({ task: null });
  expect((await second.whoami()).claims).toMatchObject([{ id: "a", state: "unknown" }]);

  await lead.control("reconcile", "a", 1, { outcome: "failed", note: "It died" });
  await lead.control("continue", "a", 1, { request_id: "r", prompt: "Again" });
  expect(await second.claim()).toMatchObject({ task: { id: "a", run: 2 }, prompt: "Again" });
  expect(await second.report("a", { expected_run: 1 })).toMatchObject({ ok: false, code: "stale_run" });
  expect(await second.report("a")).toMatchObject({ ok: false });
  expect(await second.report("a", { expected_run: 2 })).toMatchObject({ ok: true });
});

test("over HTTP each call renews the caller's leases, and the server alone does not", async () => {
  const yard = newYard({ agents: { builder: { role: "coder" } } });
  const [lead, server] = await Promise.all([leadOf(yard), serveHttp(yard)]);
  const builder = asTeammate(await server.connect("builder"));
  await builder.whoami();
  const waiting = builder.claim({ wait_s: 100, lease_s: 5 });
  await lead.post("a", { target_agent: "coder" });
  expect(await waiting).toMatchObject({ identity: { name: "builder", role: "coder" }, task: { id: "a" } });
  const leaseEnd = async () => Date.parse((await builder.whoami()).claims[0].lease_until);
  await expect.poll(leaseEnd).toBeGreaterThan(await leaseEnd());
  expect(await lead.settled("a")).toMatchObject({ state: "unknown", reason: "lease_expired" });
  expect(await builder.report("a", { output: "Late" })).toMatchObject({
    ok: true,
    task: { state: "completed" },
  });
  expect((await roster(yard)).builder).toMatchObject({ via: "http", state: "idle" });
});

test("claimed work gets evidence and retries, goes back to its owner while present, and waits for review", async () => {
  const yard = newYard({ limits: { max_unreviewed: 1 }, agents: { bob: { lead: true } } });
  const lead = await leadOf(yard);
  const alice = await join(yard, "alice");
  const bob = asTeammate(await yard.connect(["--as", "bob", "--tools", "controller,team"]));
  await lead.post("a", { artifacts: ["a.txt"], retries: 2 });
  expect(await alice.claim()).toMatchObject({ brief: expect.stringContaining("- a.txt") });
  await alice.report("a");
  await expect.poll(() => lead.task("a")).toMatchObject({ state: "approved", run: 1 });
  expect(await bob.claim()).toMatchObject({ task: null });
  expect(await bob.claim({ id: "a" })).toMatchObject({ code: "forbidden" });
  expect(await alice.claim()).toMatchObject({ task: { run: 2 }, prompt: expect.stringContaining("a.txt") });
  await alice.report("a");
  await expect.poll(() => lead.task("a")).toMatchObject({ state: "approved", run: 2 });

  kill(alice.pid);
  expect(await bob.claim({ wait_s: 100 })).toMatchObject({
    task: { run: 3 },
    brief: expect.stringContaining("Do a"),
  });
  yard.write("a.txt", "done");
  await bob.report("a");
  expect(await lead.settled("a")).toMatchObject({ state: "completed", evidence: { passed: true } });
  expect(await bob.control("accept", "a", 3)).toMatchObject({ code: "forbidden" });

  await lead.post("b");
  expect(await bob.claim()).toMatchObject({ task: null });
  expect(await bob.claim({ id: "b" })).toMatchObject({ error: expect.stringContaining("max_unreviewed") });
  await lead.control("accept", "a", 3);
  expect(await bob.claim()).toMatchObject({ task: { id: "b" } });
});

test("a claim answers with its worktree ready, and overlapping scopes are never held together", async () => {
  const yard = newYard();
  makeRepository(yard.work, { "src/a.txt": "a" });
  const [lead, alice, bob] = await Promise.all([leadOf(yard), join(yard, "alice"), join(yard, "bob")]);
  await lead.post("apart", { isolation: "worktree", setup: ["touch ready"] });
  const { task } = await alice.claim();
  expect(task.cwd).not.toBe(yard.work);
  expect(existsSync(path(task.cwd, "ready"))).toBe(true);

  await lead.post("broken", { isolation: "worktree", setup: ["exit 3"] });
  expect(await bob.claim()).toMatchObject({
    code: "blocked",
    task: { state: "failed", reason: "setup_failed" },
  });

  for (const id of ["one", "two"]) await lead.post(id, { allow: ["src/**"] });
  const claims = await Promise.all([alice.claim(), bob.claim()]);
  expect(claims.filter((reply) => reply.task)).toHaveLength(1);
  const free = claims.some((reply) => reply.task?.id === "one") ? "two" : "one";
  expect(await bob.claim({ id: free })).toMatchObject({ code: "scope_conflict" });
});
