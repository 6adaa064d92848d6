// The queue's tools on the controller's tasks.
import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { serveHttp } from "../support/http.ts";
import { newYard, script } from "../support/yard.ts";
import { agent, fileOf, REQUEST, textOf } from "./support.ts";

async function setUp() {
  const yard = newYard();
  const [lead, builder] = await Promise.all([
    agent(yard, "orchestrator", "controller,queue"),
    agent(yard, "builder"),
  ]);
  const update = (task_id, status, rest) => builder.call("update_task", { task_id, status, ...rest });
  const assign = (id, rest) => lead.submit(id, "Build it", { target_agent: "builder", ...rest });
  return { yard, lead, builder, update, assign };
}

test("a report leads to evidence, a retry and acceptance, and a claim passes the gate", async () => {
  const { yard, lead, update, assign } = await setUp();
  await assign("first", { checks: ["test -s out.txt"], retries: 1, accept: "checks" });
  await assign("second", { depends_on: ["first"] });
  expect(await update("second", "in-progress")).toMatchObject({ ok: false, code: "blocked" });

  const claimed = await update("first", "in-progress");
  expect([claimed.task.run, claimed.task.busy]).toEqual([1, undefined]);
  await update("first", "completed");
  await expect.poll(async () => (await lead.task("first")).state).toBe("approved");
  expect((await update("first", "failed", { expected_run: 1 })).code).toBe("stale_run");

  await update("first", "in-progress");
  yard.write("out.txt", "made");
  expect((await update("first", "completed", { expected_run: 1 })).code).toBe("stale_run");
  await update("first", "completed", { output: "Made", artifacts: ["out.txt"], expected_run: 2 });
  expect(await lead.settled("first")).toMatchObject({ state: "accepted", run: 2 });

  await update("second", "in-progress");
  await update("second", "completed", { output: "Half", unfinished: ["Which colour?"] });
  expect(await lead.query("result", "second")).toMatchObject({ text: "Half", unfinished: ["Which colour?"] });
});

test("a reply's auto-close gathers the evidence", async () => {
  const { lead, builder, assign } = await setUp();
  const { uuid } = (await assign("asked", { artifacts: ["out.txt"] })).task;
  const reply = { ...REQUEST, target_agent: "orchestrator", originating_task_id: uuid };
  expect((await builder.call("submit_task", reply)).auto_closed_task_id).toBe(uuid);
  const { state, evidence } = await lead.settled("asked");
  expect([state, evidence.problems]).toEqual(["completed", [expect.stringContaining("out.txt")]]);
});

test("a late report settles an expired lease, but never a newer run", async () => {
  const { yard, lead, update, assign } = await setUp();
  async function claimAndExpire(id) {
    const { uuid } = (await assign(id)).task;
    await update(id, "in-progress");
    const lease = '$1lease: { until: "2020-01-01T00:00:00Z", length_s: 1 }\n$&';
    writeFileSync(fileOf(yard, uuid), textOf(yard, uuid).replace(/^( +)started_at:/m, lease));
    expect(await lead.task(id)).toMatchObject({ state: "unknown", reason: "lease_expired" });
  }
  await claimAndExpire("late");
  expect((await update("late", "completed")).task).toMatchObject({ state: "completed", run: 1 });

  await claimAndExpire("lost");
  await lead.control("reconcile", "lost", 1, { outcome: "failed", note: "Gone" });
  expect((await update("lost", "completed")).code).toBe("wrong_state");
  await lead.control("continue", "lost", 1, { request_id: "again" });
  await update("lost", "in-progress");
  expect((await update("lost", "completed")).error).toMatch(/needs expected_run/);
  expect((await update("lost", "completed", { expected_run: 1 })).code).toBe("stale_run");
  expect((await update("lost", "completed", { expected_run: 2 })).task.state).toBe("completed");
});

test("the operator's routes keep the account of a supervised run true", async () => {
  const yard = newYard();
  const [lead, server] = await Promise.all([yard.connect(), serveHttp(yard)]);
  const operate = async (id, route, body = {}) =>
    (await server.post(`/tasks/${(await lead.task(id)).uuid}/${route}`, body)).body;
  const terms = { requires_approval: true, workflow_mode: "auto", checks: ["true"], accept: "checks" };
  await lead.submit("job", script({ until: "go" }), terms);
  await operate("job", "approve");
  await yard.started("job");
  expect((await operate("job", "update", { status: "completed" })).error).toMatch(/supervised/);
  await operate("job", "park");
  expect((await operate("job", "unpark", { status: "approved" })).error).toMatch(/going on/);
  yard.release("go");
  await expect.poll(async () => (await lead.task("job")).state).toBe("parked");
  expect((await operate("job", "unpark", { status: "approved" })).error).toMatch(/ended as completed/);
  await operate("job", "unpark");
  expect((await lead.task("job")).state).toBe("accepted");

  await lead.submit("idle", "Work", { start: false });
  expect((await operate("idle", "update", { status: "in-progress" })).error).toMatch(/backend puppet/);
  const override = { status: "in-progress", allow_override: true, note: "why" };
  expect((await operate("idle", "status", override)).error).toMatch(/only through a run/);
  await operate("idle", "cancel");
  expect((await lead.control("continue", "idle", 0, { request_id: "r" })).error).toMatch(/for good/);
});
