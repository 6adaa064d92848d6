import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { expect, test } from "vitest";
import { copySamples, plant, recordOf, textOf } from "../queue/support.ts";
import { SECRET, serveHttp, tokenOf } from "../support/http.ts";
import { newYard } from "../support/yard.ts";

const FRESH = "0a41c7e2-5b3d-4f68-9a10-7c2e4d8b6f01";
const ARCHIVED = "b5fc729d-06e8-4413-a5cb-27d3f296140c";
const DEAD = "c60d83ae-17f9-4524-b6dc-38e403a7250d";
const clients = { viewer: "read", "chat-bot": "operator-write" };
const asClient = (name) => ({ "X-Task-Queue-Token": tokenOf(name) });

async function sampleServer() {
  const yard = newYard();
  copySamples(yard);
  return { yard, server: await serveHttp(yard, { clients }) };
}

test("each credential opens its own routes and no other", async () => {
  const { server } = await sampleServer();
  const nobody = randomUUID();
  const actions = ["approve", "cancel", "status", "park", "unpark", "amend", "update", "requeue"];
  const reads = ["/tasks", `/tasks/${FRESH}`, "/queue/summary"];
  const ping = { jsonrpc: "2.0", id: 1, method: "ping" };
  async function statuses(method, paths, headers, body) {
    const seen = new Set();
    for (const path of paths) {
      const response = await fetch(server.url + path, {
        method,
        headers: {
          ...headers,
          Accept: "application/json, text/event-stream",
          "Content-Type": "application/json",
        },
        body: JSON.stringify(body),
      });
      const text = await response.text();
      if (response.status === 401 && path !== "/api/session")
        expect(JSON.parse(text)).toEqual({ ok: false, error: "unauthorized" });
      seen.add(response.status);
    }
    return [...seen].join();
  }
  const secret = (value) => ({ "X-Task-Queue-Secret": value });
  const bearer = (value) => ({ Authorization: `Bearer ${value}` });

  // Columns: the GET routes, the POST routes on a task that does not exist, /metrics, /mcp, /api/session.
  for (const [headers, expected] of [
    [{}, "401 401 401 401 401"],
    [secret(SECRET), "200 404 200 401 200"],
    [secret(""), "401 401 401 401 401"],
    [secret(`${SECRET}x`), "401 401 401 401 401"],
    [secret("sécret-ÿ"), "401 401 401 401 401"],
    [secret(tokenOf("planner")), "401 401 401 401 401"],
    [secret(tokenOf("viewer")), "401 401 401 401 401"],
    [asClient("viewer"), "200 403 200 401 401"],
    [asClient("chat-bot"), "403 404 403 401 401"],
    [asClient("planner"), "401 401 401 401 401"],
    [{ "X-Task-Queue-Token": "ÿ", ...secret(SECRET) }, "401 401 401 401 200"],
    [{ ...asClient("viewer"), ...secret(SECRET) }, "200 403 200 401 200"],
    [bearer(tokenOf("planner")), "401 401 401 200 401"],
    [bearer(SECRET), "401 401 200 401 401"],
    [bearer(tokenOf("viewer")), "401 401 200 401 401"],
    [bearer(tokenOf("chat-bot")), "401 401 403 401 401"],
    [bearer("tökén"), "401 401 401 401 401"],
    [{ Authorization: tokenOf("planner") }, "401 401 401 401 401"],
  ]) {
    const posts = actions.map((action) => `/tasks/${nobody}/${action}`);
    const row = [
      await statuses("GET", reads, headers),
      await statuses("POST", posts, headers, { status: "failed", amendment: "More" }),
      await statuses("GET", ["/metrics"], headers),
      await statuses("POST", ["/mcp", "/mcp/"], headers, ping),
      await statuses("POST", ["/api/session"], headers),
    ];
    expect(row.join(" "), JSON.stringify(headers)).toBe(expected);
  }
  expect(await server.get("/healthz", {})).toEqual({ status: 200, body: { ok: true } });
  expect((await server.get("/mcp", bearer(tokenOf("planner")))).status).toBe(405);
  expect((await server.post(`/tasks/${FRESH}/delete`)).status).toBe(404);
});

test("each route changes a task as the operator", async () => {
  const { yard, server } = await sampleServer();
  const id = plant(yard);
  for (const [action, body, entry, reply] of [
    [
      "approve",
      { note: "Go", actor: "planner", task_id: FRESH, more: 1 },
      { status: "approved", note: "Go" },
    ],
    ["park", undefined, { status: "parked" }],
    ["unpark", "{not json", { status: "approved" }],
    ["park", "[1]", { status: "parked" }],
    ["unpark", { status: "submitted", note: null }, { status: "submitted" }],
    ["status", { status: "approved", actor: 7 }, { status: "approved" }],
    [
      "status",
      '\uFEFF{"status":"approved","note":"é","allow_override":"true"}',
      { note: "é", override: true },
    ],
    ["update", { status: "in-progress" }, { status: "in-progress" }],
    [
      "amend",
      { amendment: "And a header", reason: "Asked" },
      { action: "amend", note: "Asked" },
      { amendment_count: 1, agent_may_have_started: true },
    ],
    ["update", { status: "completed", output: "Done", on_behalf_of: "builder" }, { on_behalf_of: "builder" }],
  ]) {
    expect(await server.post(`/tasks/${id}/${action}`, body), action).toEqual({
      status: 200,
      body: { ok: true, task_id: id, ...reply },
    });
    expect(recordOf(yard, id).history.at(-1)).toMatchObject({ actor: "operator", ...entry });
  }
  expect(recordOf(yard, id)).toMatchObject({ result: { output: "Done", completed_by: "operator" } });
  expect(textOf(yard, id)).not.toContain("channel");

  const bot = asClient("chat-bot");
  expect((await server.post(`/tasks/${DEAD}/requeue`, {}, bot)).body).toEqual({
    ok: true,
    task_id: DEAD,
    filename: "20260120-133007-c60d83ae.yml",
    requeued_from: "dead-letters",
  });
  await server.post(`/tasks/${DEAD}/amend`, { amendment: "Once more" }, bot);
  await server.post(`/tasks/${DEAD}/cancel`, {}, bot);
  const { status, history, payload } = recordOf(yard, DEAD);
  expect(status).toBe("cancelled");
  for (const written of [...history.slice(-3), payload.amendments[0]])
    expect(written).toMatchObject({ actor: "operator", channel: "chat-bot" });
});

test("a refusal names its cause, and writes nothing", async () => {
  const { yard, server } = await sampleServer();
  const before = textOf(yard, FRESH);
  for (const [path, body, status, cause] of [
    [`${randomUUID()}/approve`, {}, 404, /^not found$/],
    [`${FRESH}/requeue`, {}, 404, /^not found$/],
    ["0a41c7e2/approve", {}, 400, /full UUID/],
    ["..%2F..%2Fconfig/approve", {}, 400, /full UUID/],
    ["%ff/approve", {}, 400, /full UUID/],
    [`${ARCHIVED}/cancel`, {}, 400, /archived/],
    [`${DEAD}/cancel`, {}, 400, /requeue/],
    [`${FRESH}/status`, "", 400, /status is required/],
    [`${FRESH}/amend`, "null", 400, /amendment is required/],
    [`${FRESH}/approve`, { note: 5 }, 400, /note must be a string/],
    [`${FRESH}/status`, { status: "done" }, 400, /pending-approval/],
    [`${FRESH}/status`, { status: "routing-failed", note: "x", allow_override: "false" }, 400, /override/],
    [`${FRESH}/update`, { status: "failed", on_behalf_of: "planner" }, 400, /on_behalf_of.*builder/],
  ]) {
    expect(await server.post(`/tasks/${path}`, body), path).toEqual({
      status,
      body: { ok: false, error: expect.stringMatching(cause) },
    });
  }
  expect(textOf(yard, FRESH)).toBe(before);
});

test("a request that is cut off does nothing, and is no error in the log", async () => {
  const { yard, server } = await sampleServer();
  const before = textOf(yard, FRESH);
  for (const length of [{ "Content-Length": 100 }, {}]) {
    const headers = { "X-Task-Queue-Secret": SECRET, Expect: "100-continue", ...length };
    const outgoing = request(`${server.url}/tasks/${FRESH}/cancel`, { method: "POST", headers });
    await once(outgoing, "continue");
    outgoing.write('{"note": "Ha', () => outgoing.destroy());
    await once(outgoing, "error");
  }
  await server.get("/queue/summary");
  expect((await server.stop()).stderr).not.toContain("failed");
  expect(textOf(yard, FRESH)).toBe(before);
});

test("the GET routes read the sample queue", async () => {
  const { server } = await sampleServer();
  async function listed(query) {
    const { tasks, count, truncated, error } = (await server.get(`/tasks?${query}`)).body;
    return error ?? `${tasks.map(({ id }) => id.slice(0, 2)).join(" ")} of ${count}, ${truncated}`;
  }
  for (const [query, expected] of [
    ["", "71 60 5f 4e 12 3d 1b 0a a4 93 of 10, false"],
    ["limit=2&status=", "71 60 of 10, true"],
    ["limit=1000&status=approved,%20parked,&target_agent=writer", "4e a4 of 2, false"],
    ["status=completed&include_archived=YES", "60 b5 of 2, false"],
    ["status=completed&include_archived=0", "60 of 1, false"],
    ["status=failed&include_dead_letters=1", "c6 71 of 2, false"],
    ["source_agent=nobody", " of 0, false"],
    ["task_type=nothing", " of 0, false"],
  ])
    expect(await listed(query), query).toBe(expected);

  for (const [query, cause] of [
    ["status=aproved", /pending-approval/],
    ["status=,", /pending-approval/],
    ["state=approved", /did you mean "status"/],
    ["status=approved&status=parked", /given twice/],
    ["include_archived=maybe", /include_archived must be one of true/],
    ...["0", "1001", "1.5", "1e2", ""].map((limit) => [`limit=${limit}`, /limit must be from 1 to 1000/]),
  ]) {
    expect(await server.get(`/tasks?${query}`), query).toEqual({
      status: 400,
      body: { ok: false, error: expect.stringMatching(cause) },
    });
  }

  expect((await server.get(`/tasks/${FRESH}`)).body).toMatchObject({
    ok: true,
    task: { id: FRESH, created: "2026-03-02T09:15:07.482913+00:00", queue_location: "queue" },
  });
  expect((await server.get(`/tasks/${DEAD}`)).body.task.queue_location).toBe("dead-letters");
  expect((await server.get(`/tasks/${randomUUID()}`)).status).toBe(404);
  expect((await server.get("/tasks/0a41c7e2")).status).toBe(400);
  expect((await server.get("/queue/summary")).body).toMatchObject({
    ok: true,
    counts: { approved: 2, submitted: 1, unknown: 1 },
    active: 7,
    total: 11,
    dead_letters: 1,
  });
});
