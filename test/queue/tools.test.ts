import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tryLock } from "../../src/platform/lock.ts";
import { newYard } from "../support/yard.ts";
import { agent, copySamples, fileOf, plant, REQUEST, recordOf, SAMPLES, textOf } from "./support.ts";

const MISSING = "00000000-0000-4000-8000-000000000000";
const shortIds = ({ result }) => result.map(({ id }) => id.slice(0, 8)).join(" ");

test("the sample queue gives its expected answers", async () => {
  const yard = newYard();
  copySamples(yard);
  const { call, client } = await agent(yard, "planner");
  const live = "71b83e59 60a72d48 5f961c37 4e850b26 12e45678 3d74fa15 1b52d8f3 0a41c7e2 a4eb618c 93da507b";
  const listings = [
    [{}, live],
    [{ include_archived: true }, `${live} b5fc729d`],
    [{ include_dead_letters: "true", limit: "2" }, "c60d83ae 71b83e59"],
    [{ status: " approved , parked," }, "4e850b26 12e45678 a4eb618c"],
    [{ status: "", target_agent: null, limit: 0 }, "71b83e59"],
    [{ limit: 5000 }, live],
    [{ source_agent: "nobody" }, ""],
  ];
  for (const [filters, expected] of listings)
    expect(shortIds(await call("list_tasks", filters))).toBe(expected);

  const all = (await call("list_tasks", { include_archived: true, include_dead_letters: true })).result;
  const sample = (start) => all.find(({ id }) => id.startsWith(start));
  expect(sample("0a41c7e2")).toMatchObject({
    created: "2026-03-02T09:15:07.482913Z",
    queue_location: "queue",
  });
  expect(["1b52d8f3", "12e45678", "a4eb618c"].map((id) => sample(id).summary)).toEqual([
    "no",
    "12e45678",
    "1:30",
  ]);
  expect(sample("71b83e59").result.output).toBe("0123");
  for (const record of all) expect(await call("get_task", { task_id: record.id })).toEqual(record);
  const expired = recordOf(yard, "82c94f6a").id;
  expect(await call("get_task", { task_id: expired.toUpperCase() })).toMatchObject({ status: "cancelled" });

  const listed = await client.callTool({ name: "list_tasks", arguments: {} });
  expect(JSON.parse(listed.content[0].text)).toEqual(listed.structuredContent.result);
  expect(client.getInstructions().length).toBeLessThanOrEqual(350);
  expect((await client.listTools()).tools.map(({ name }) => name).join(" ")).toBe(
    "submit_task list_tasks get_task update_task set_task_status cancel_task park_task unpark_task amend_task",
  );
});

test("a malformed call is an error, and a refusal is a result", async () => {
  const yard = newYard();
  const { client } = await agent(yard, "planner");
  const id = plant(yard, { status: "approved" });
  const archived = plant(yard, { status: "completed" }, "archive");
  const dead = plant(yard, { status: "failed" }, "dead-letters");
  const submit = (fields) => ["submit_task", { ...REQUEST, ...fields }];
  const errors = [
    ["list_tasks", { status: "aproved" }, /submitted, pending-approval.*cancelled/],
    ["list_tasks", { status: " , " }, /routing-failed/],
    ["list_tasks", { limit: "many" }, /limit/],
    ["get_task", {}, /task_id is required/],
    ["get_task", { task_id: id, verbose: true }, /verbose/],
    [...submit({ summary: 5 }), /summary/],
  ];
  for (const [name, args, message] of errors) {
    expect(await client.callTool({ name, arguments: args })).toEqual({
      isError: true,
      content: [{ type: "text", text: expect.stringMatching(message) }],
    });
  }
  const refusals = [
    [...submit({ source_agent: "operator" }), /You are planner/],
    [...submit({ task_type: "message" }), /task_type must be one of build, deploy/],
    [...submit({ risk_level: "huge" }), /risk_level must be one of low, medium, high/],
    [...submit({ priority: "low" }), /priority/],
    [...submit({ workflow_mode: "manual" }), /workflow_mode/],
    [...submit({ summary: " " }), /summary/],
    [...submit({ target_agent: "" }), /target_agent/],
    [...submit({ target_agent: "backend:echo" }), /agent_submit/],
    [...submit({ ttl_days: 0 }), /ttl_days/],
    [...submit({ context_refs: ["notes.md"] }), /context_refs/],
    [...submit({ context_refs: ["/"] }), /context_refs/],
    [...submit({ originating_task_id: "0a41c7e2" }), /originating_task_id/],
    [...submit({ build_name: "a b" }), /build_name/],
    [...submit({ audit_round: 1 }), /audit_round/],
    [...submit({ task_type: "audit", audit_round: 21 }), /audit_round/],
    ["get_task", { task_id: id.slice(0, 8) }, /full UUID/],
    ["get_task", { task_id: MISSING }, /^not found$/],
    ["amend_task", { task_id: "../x", amendment: "", actor: "builder" }, /You are planner/],
    ["amend_task", { task_id: "../x", amendment: "" }, /full UUID/],
    ["amend_task", { task_id: MISSING, amendment: " " }, /empty/],
    ["amend_task", { task_id: MISSING, amendment: "x" }, /^not found$/],
    ["amend_task", { task_id: archived, amendment: "x" }, /archived/],
    ["amend_task", { task_id: dead, amendment: "x" }, /requeue/],
    ["amend_task", { task_id: id, amendment: "😀".repeat(4097) }, /4096/],
    ["set_task_status", { task_id: id, status: "parked" }, /operator.*\/status/],
    ["cancel_task", { task_id: id }, /operator.*\/cancel/],
    ["park_task", { task_id: id }, /agents_may_park/],
    ["unpark_task", { task_id: id }, /agents_may_park/],
  ];
  const before = textOf(yard, id);
  for (const [name, args, message] of refusals) {
    const { isError, structuredContent, content } = await client.callTool({ name, arguments: args });
    expect([isError, structuredContent]).toEqual([
      false,
      { ok: false, error: expect.stringMatching(message) },
    ]);
    expect(JSON.parse(content[0].text)).toEqual(structuredContent);
  }
  expect(textOf(yard, id)).toBe(before);
});

test("a submitted task has the queue's keys in order, and takes ten amendments", async () => {
  const yard = newYard();
  const { call } = await agent(yard, "planner");
  const reply = await call("submit_task", {
    ...REQUEST,
    source_agent: "",
    ttl_days: "5",
    context_refs: null,
  });
  const { task_id } = reply;
  expect(reply).toEqual({
    ok: true,
    task_id,
    filename: expect.stringMatching(/^\d{8}-\d{6}-[\da-f]{8}\.yml$/),
  });
  expect(fileOf(yard, task_id)).toBe(join(yard.queue, reply.filename));
  expect(Object.keys(recordOf(yard, task_id))).toEqual(
    Object.keys(recordOf({ queue: SAMPLES.pathname }, "0a41c7e2")),
  );
  expect(recordOf(yard, task_id)).toMatchObject({
    source_agent: "planner",
    status: "submitted",
    ttl_days: 5,
  });

  const amend = (amendment) => call("amend_task", { task_id, amendment, reason: "why" });
  for (let count = 1; count <= 10; count++) {
    expect(await amend("😀".repeat(4096))).toEqual({
      ok: true,
      task_id,
      amendment_count: count,
      agent_may_have_started: false,
    });
  }
  expect((await amend("more")).error).toMatch(/limit of 10/);
  const { payload, history } = recordOf(yard, task_id);
  expect(payload.description).toBe("");
  expect(payload.amendments[9]).toMatchObject({ actor: "planner", reason: "why" });
  expect(history.at(-1)).toMatchObject({ status: "submitted", action: "amend", note: "why" });
  const begun = plant(yard, { status: "in-progress" });
  expect((await call("amend_task", { task_id: begun, amendment: "x" })).agent_may_have_started).toBe(true);
});

test("a reply closes its parent, and work that is passed on does not", async () => {
  const yard = newYard();
  const { call } = await agent(yard, "builder");
  const cases = [
    [{ status: "approved" }, "planner", ["in-progress", "completed"]],
    [{ status: "in-progress", result: { output: "kept" } }, "planner", ["completed"]],
    [{ status: "approved" }, "tester", []],
    [{ status: "approved", target_agent: "other" }, "planner", []],
    ...["submitted", "pending-approval", "parked", "failed"].map((status) => [{ status }, "planner", []]),
  ];
  for (const [parent, target_agent, entries] of cases) {
    const id = plant(yard, parent);
    const reply = await call("submit_task", { ...REQUEST, target_agent, originating_task_id: id });
    expect([reply.ok, reply.auto_closed_task_id]).toEqual([true, entries.length > 0 ? id : undefined]);
    const { history = [], result } = recordOf(yard, id);
    const note = `auto-closed: return task ${reply.task_id} submitted — Do it`;
    expect(history).toMatchObject(entries.map((status) => ({ status, actor: "builder", note })));
    expect(result?.output ?? null).toBe(parent.result?.output ?? null);
  }
  expect((await call("submit_task", { ...REQUEST, originating_task_id: MISSING })).ok).toBe(true);

  const audit = plant(yard, { task_type: "audit", build_name: "shop", audit_round: 3 });
  for (const [build_name, round] of [
    ["shop", 3],
    ["blog", undefined],
  ]) {
    const request = { ...REQUEST, target_agent: "planner", originating_task_id: audit, build_name };
    expect(recordOf(yard, (await call("submit_task", request)).task_id).audit_round).toBe(round);
  }
});

test("hand-written files work, and a broken one is named and left alone", async () => {
  const yard = newYard();
  const { call } = await agent(yard, "builder");
  const respellings = [
    (text) => `\ufeff${text}`,
    (text) => text.replaceAll("\n", "\r\n"),
    (text) => `# mine\n---\n\n${text}\n\n`,
    (text) => text.replace(/^created: .*/m, "created: 2026-3-2 9:15:07 +2"),
    (text) => text.replace(/^created: .*\n/m, "history:\nresult:\npayload:\n"),
  ];
  for (const respell of respellings) {
    const task_id = plant(yard, { status: "approved", extra: { kept: [1, "on"] } });
    writeFileSync(fileOf(yard, task_id), respell(textOf(yard, task_id)));
    expect(await call("update_task", { task_id, status: "in-progress" })).toEqual({ ok: true, task_id });
    expect(await call("update_task", { task_id, status: "completed", output: "0123" })).toEqual({
      ok: true,
      task_id,
    });
    expect(await call("get_task", { task_id })).toMatchObject({
      status: "completed",
      result: { output: "0123", completed_by: "builder" },
      extra: { kept: [1, expect.anything()] },
    });
  }
  const good = plant(yard);
  const task_id = plant(yard);
  const broken = `${textOf(yard, task_id)}payload: [unclosed\n`;
  writeFileSync(fileOf(yard, task_id), broken);
  expect((await call("update_task", { task_id, status: "failed" })).error).toContain(fileOf(yard, task_id));
  await expect
    .poll(async () => shortIds(await call("list_tasks", { status: "submitted" })))
    .toBe(good.slice(0, 8));
  expect(readFileSync(fileOf(yard, task_id), "utf8")).toBe(broken);
});

test("a lock that another program holds delays that one task alone", async () => {
  const yard = newYard();
  const { call } = await agent(yard, "builder");
  const [held, free] = [plant(yard, { status: "approved" }), plant(yard, { status: "approved" })];
  await call("submit_task", REQUEST);
  const lock = tryLock(join(yard.queue, ".locks", `${held}.lock`));
  const delayed = call("update_task", { task_id: held, status: "in-progress" });
  expect((await call("update_task", { task_id: free, status: "in-progress" })).ok).toBe(true);
  expect((await call("get_task", { task_id: held })).status).toBe("approved");
  writeFileSync(fileOf(yard, held), textOf(yard, held).replace("status: approved", "status: cancelled"));
  lock.release();
  expect(await delayed).toMatchObject({
    ok: false,
    code: "wrong_state",
    error: expect.stringMatching(/terminal/),
  });
});
