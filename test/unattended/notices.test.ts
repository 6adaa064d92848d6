import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { failureAfter } from "../../src/core/notices/delivery.ts";
import { addSaved, allSaved } from "../../src/engine/notices/saved.ts";
import { isLocked } from "../../src/platform/lock.ts";
import { agent, dispatch, operate, plant, REQUEST, recordOf } from "../queue/support.ts";
import { makeRepository, sh } from "../support/git.ts";
import { fileStoreTest, newYard, script } from "../support/yard.ts";
import { failure, limitFor, puppet, receiver } from "./support.ts";

const allSent = (yard) =>
  expect
    .poll(() => [yard.home, yard.site].some((home) => isLocked(join(home, "locks/notifier"))))
    .toBe(false);

test("what needs somebody is announced once, with or without a dispatcher, and nothing else is", async () => {
  const { webhook, hears, heard, taken } = await receiver();
  const key = "a-key-that-nobody-may-see";
  const backends = { limited: puppet([{ until: "go" }, limitFor(3600)]) };
  const yard = newYard({ notify: { webhook }, backends }, { SERVICE_KEY: key });
  await dispatch(yard);
  const lead = await yard.connect();
  const together = ["one", "two", "three"];
  for (const id of together) await lead.submit(id, "Work", { backend: "limited", workflow_mode: "auto" });
  for (const id of together) await yard.started(id);
  yard.release("go");
  await Promise.all([
    lead.run("risky", "Work", { requires_approval: true }),
    lead.run("bad", "Work", {
      retries: 1,
      options: { runs: [[{ exit: 1 }], [failure("x", { text: key })]] },
    }),
    lead.run("vague", script({ result: { status: "unknown" } })),
    lead.run("good", "Work"),
    lead.run("accepted", script({ sh: "echo > made" }), {
      accept: "checks",
      checks: ["true"],
      artifacts: ["made"],
    }),
  ]);
  await lead.control("verify", "good", 1);
  const expected = ["approval-needed risky", "failed bad", "review good", "unknown vague"];
  await expect.poll(() => taken.length).toBe(5);
  await hears(
    ...expected,
    heard().find((line) => line.startsWith("paused")),
  );
  await dispatch(yard);
  await allSent(yard);
  expect(new Set(taken.map(({ id }) => id)).size).toBe(5);
  expect(taken).toHaveLength(5);
  expect(taken.find(({ name }) => name === "bad").body).toContain("Reason: [secret]");
});

test("a question and a merge that fails are announced", async () => {
  const { webhook, hears, taken } = await receiver();
  const yard = newYard({ notify: { webhook, events: ["question", "merge-failed"] } });
  makeRepository(yard.work, { "a.txt": "one\n" });
  const lead = await yard.connect();
  await lead.submit("asks", script({ ask: "Bash: make" }));
  await lead.run("clash", script({ sh: "echo theirs > a.txt" }), { isolation: "worktree" });
  await lead.control("accept", "clash", 1);
  sh(yard.work, "echo mine > a.txt; git commit -qam mine");
  await lead.control("merge", "clash", 1, { wait_s: 0 });
  await hears("question asks", "merge-failed clash");
  expect(taken.map(({ body }) => body).join()).toContain("Question: Bash: make");
});

test("a receiver that hangs or is down delays nothing else, and gets the notice later", async () => {
  let isUp = false;
  const { webhook, hears, tried } = await receiver(({ name }) =>
    name === "hangs" ? undefined : name === "later" && !isUp ? 503 : 200,
  );
  const yard = newYard({ notify: { webhook, command: ["sh", "-c", 'cat >> "$PUPPET_NOTES/piped"'] } });
  const lead = await yard.connect();
  for (const id of ["hangs", "later", "now"]) await lead.submit(id, "Work", { requires_approval: true });
  await hears("approval-needed now");
  await expect
    .poll(async () => (await operate(yard, "notify")).undelivered)
    .toMatchObject([
      { name: "hangs", channel: "webhook", tries: 0 },
      { name: "later", channel: "webhook", error: "HTTP status 503" },
    ]);
  isUp = true;
  await hears("approval-needed now", "approval-needed later");
  expect(new Set(tried.filter(({ name }) => name === "later").map(({ id }) => id)).size).toBe(1);
  expect((await yard.noted("piped")).split("\n")).toHaveLength(3);
});

test("a notice outlasts its notifier, a wrong config.yml and a damaged neighbour", async () => {
  const killsNotifier = ["sh", "-c", 'cat > "$PUPPET_NOTES/first"; kill -9 $PPID'];
  const yard = newYard({ notify: { command: killsNotifier } });
  await yard.cli(["run", "--detach", "--backend", "puppet", "--id", "a", "--requires-approval", "Work"]);
  const first = await yard.noted("first");
  await allSent(yard);
  writeFileSync(join(yard.home, "notices", "1-damaged.json"), "{");
  yard.configure({ notify: { comand: [] } });
  await yard.cli(["list"]);
  yard.configure({ notify: { command: ["sh", "-c", 'cat > "$PUPPET_NOTES/second"'] } });
  await yard.cli(["list"]);
  expect(await yard.noted("second")).toBe(first);
  await expect.poll(() => readdirSync(join(yard.home, "notices"))).toEqual([]);
});

test("a killed writer's notice is dropped once another write has taken its place, and not before", async () => {
  const { webhook, hears, taken } = await receiver();
  const yard = newYard({ notify: { webhook } });
  const lead = await yard.connect();
  const { uuid } = await lead.run("a", "Work");
  await hears("review a");
  await allSent(yard);
  const home = { path: yard.site };
  // Saved in the future, so that neither is dropped for its age.
  const save = (id, entries) =>
    addSaved(home, {
      notice: { ...taken[0], id },
      saved_at: Date.now() + 3_600_000,
      cause: { uuid, entries, lastEntryAt: "2020-01-01T00:00:00.000Z" },
      channels: {},
    });
  save("still to come", 100);
  save("overtaken", 2);
  await lead.run("b", "Work");
  await hears("review a", "review b");
  await expect.poll(() => allSaved(home).map(({ notice }) => notice.id)).toEqual(["still to come"]);
  rmSync(join(home.path, "notices"), { recursive: true });
});

test("the pauses between tries grow to an hour, and end after a day", () => {
  const saved = { saved_at: 0, channels: {} };
  const pauses = [];
  for (let now = 0; now !== undefined; now = saved.channels.webhook.next_at) {
    saved.channels.webhook = failureAfter(saved, "webhook", "down", now);
    pauses.push((saved.channels.webhook.next_at - now) / 1000);
  }
  expect(pauses.slice(0, 3)).toEqual([1, 2, 4]);
  expect([pauses.length, pauses.at(-2)]).toEqual([36, 3600]);
});

test("notify --test tries each channel, the desktop's too, and says which failed", async () => {
  const { webhook } = await receiver(() => 404);
  const yard = newYard();
  expect(await yard.cli(["notify", "--test"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("No channel is set"),
  });
  yard.configure({ notify: { events: ["faild"] } });
  expect((await yard.cli(["notify"])).stderr).toContain("notify.events.0 must be one of approval-needed");
  const standIn = '#!/bin/sh\nprintf "%s\\n" "$@" > "$PUPPET_NOTES/desktop"\n';
  for (const name of ["notify-send", "osascript"])
    writeFileSync(join(yard.root, "bin", name), standIn, { mode: 0o755 });
  yard.configure({ notify: { webhook, desktop: true, events: [] } });
  expect(await yard.cli(["notify", "--test"])).toMatchObject({
    exitCode: 1,
    stdout: "webhook: failed (HTTP status 404)\ndesktop: sent",
  });
  expect(await yard.noted("desktop")).toContain("--\n[test] Taskyard can reach you\n");
});

test("the outbox has each change in order, without what was said, and never fails a write", async () => {
  const yard = newYard();
  const [planner, builder] = await Promise.all([agent(yard, "planner"), agent(yard, "builder")]);
  const outbox = join(yard.queue, ".outbox");
  await planner.call("submit_task", REQUEST);
  expect(statSync(outbox, { throwIfNoEntry: false })).toBeUndefined();

  yard.configure({ queue: { outbox: true } });
  const request = { ...REQUEST, summary: "s".repeat(300), description: "private", build_name: "b1" };
  const { task_id } = await planner.call("submit_task", request);
  for (const action of ["approve", "park", "unpark"]) await operate(yard, action, task_id);
  await planner.call("amend_task", { task_id, amendment: "private" });
  for (const status of ["in-progress", "completed"])
    await builder.call("update_task", { task_id, status, output: "private" });
  const names = readdirSync(outbox).sort();
  const entries = names.map((name) => JSON.parse(readFileSync(join(outbox, name), "utf8")));
  const events = ["submitted", "approved", "parked", "unparked", "amended", "started", "completed"];
  expect(entries.map(({ event }) => event)).toEqual(events.map((event) => `task.${event}`));
  expect(JSON.stringify(entries)).not.toContain("private");
  expect(names[0]).toMatch(new RegExp(`^\\d{8}T\\d{6}\\.\\d{6}-${entries[0].id}\\.json$`));
  expect([outbox, join(outbox, names[0])].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  expect(entries.at(-1)).toMatchObject({
    source: "task-queue-mcp",
    target: "builder",
    summary: "s".repeat(200),
  });
  expect(entries.at(-1).metadata).toEqual({
    ...{ task_id, from_status: "in-progress", to_status: "completed", actor: "builder", schema: 1 },
    ...{ source_agent: "planner", target_agent: "builder", task_type: "build" },
    ...{ workflow_mode: "semi-auto", build_name: "b1" },
  });

  rmSync(outbox, { recursive: true });
  writeFileSync(outbox, "");
  expect(await planner.call("submit_task", REQUEST)).toMatchObject({ ok: true });
});

fileStoreTest("a notify task completes itself only where that is switched on", async () => {
  const yard = newYard();
  const builder = await agent(yard, "builder");
  const note = { ...REQUEST, target_agent: "planner", task_type: "notify", description: "All is well" };
  expect((await builder.call("submit_task", note)).status).toBeUndefined();

  yard.configure({ queue: { notify_completes: true } });
  const parent = plant(yard, { status: "approved" });
  const byHand = plant(yard, { task_type: "notify", workflow_mode: "auto", payload: { description: "Hi" } });
  const reply = await builder.call("submit_task", {
    ...note,
    requires_approval: true,
    originating_task_id: parent,
  });
  expect(reply).toMatchObject({ status: "completed", self_terminal: true, auto_closed_task_id: parent });
  expect(recordOf(yard, reply.task_id)).toMatchObject({
    requires_approval: false,
    history: [{ status: "submitted" }, { status: "completed" }],
    result: { output: "All is well", completed_by: "builder (notify)" },
  });
  await dispatch(yard);
  expect(recordOf(yard, byHand).result).toMatchObject({ output: "Hi", completed_by: "dispatcher (notify)" });
});
