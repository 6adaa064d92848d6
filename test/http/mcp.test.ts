import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tryLock } from "../../src/platform/lock.ts";
import { recordOf } from "../queue/support.ts";
import { makeRepository } from "../support/git.ts";
import { serveHttp, tokenOf } from "../support/http.ts";
import { isAlive, newYard, script } from "../support/yard.ts";

const granted = { agents: { planner: { backends: ["puppet"] } } };

const post = ({ url }, name, message, signal) =>
  fetch(`${url}/mcp`, {
    method: "POST",
    headers: {
      Authorization: `bearer ${tokenOf(name)}`,
      Accept: "application/json, text/event-stream",
      "Content-Type": "application/json",
    },
    body: JSON.stringify({ jsonrpc: "2.0", ...message }),
    signal,
  });

test("a token alone runs no command, and a grant counts at once", async () => {
  const yard = newYard();
  const server = await serveHttp(yard, { agents: ["planner", "orchestrator"] });
  const touch = `touch ${join(yard.work, "ran")}`;
  const board = { target_agent: "any" };
  for (const name of ["planner", "orchestrator"]) {
    const agent = await server.connect(name);
    for (const fields of [
      {},
      { ...board, checks: [touch] },
      { ...board, setup: [touch] },
      { ...board, cwd: "/" },
      { ...board, artifacts: ["a"] },
      { ...board, isolation: "worktree" },
    ]) {
      expect(await agent.submit("job", script({ sh: touch }), fields)).toMatchObject({
        code: "forbidden",
        error: expect.stringContaining(`agents.${name}.backends`),
      });
    }
  }
  expect(existsSync(join(yard.work, "ran"))).toBe(false);

  yard.configure(granted);
  const planner = await server.connect("planner", { path: "/mcp/" });
  expect(planner.client.getServerVersion().name).toBe("task-queue");
  expect(await planner.submit("job", "Say it", { backend: "echo" })).toMatchObject({ code: "forbidden" });
  expect(await planner.run("job", script({ sh: touch }))).toMatchObject({ state: "completed" });
  expect(existsSync(join(yard.work, "ran"))).toBe(true);

  // Nor does a lead's token put another's backend to work.
  await planner.submit("ready", "Do it", { start: false });
  const lead = await server.connect("orchestrator");
  for (const [action, id, run, rest] of [
    ["start", "ready", 0],
    ["continue", "job", 1, { request_id: "again", prompt: "Do more" }],
  ])
    expect(await lead.control(action, id, run, rest), action).toMatchObject({ code: "forbidden" });
});

test("a token alone learns nothing of the files in the server's directory", async () => {
  const yard = newYard();
  makeRepository(yard.work, { "private.txt": "one\n" });
  const server = await serveHttp(yard);
  const [planner, builder] = await Promise.all([server.connect("planner"), server.connect("builder")]);
  await planner.submit("job", "Look", { target_agent: "builder" });
  await builder.call("update_task", { task_id: "job", status: "in-progress" });
  yard.write("private.txt", "two\n");
  expect(await planner.query("diff", "job")).toMatchObject({ files: [], text: "" });
  await builder.call("update_task", { task_id: "job", status: "completed", artifacts: ["private.txt"] });
  expect(await planner.control("verify", "job", 1)).toMatchObject({ code: "forbidden" });
});

test("a wait sends progress; a stop answers it, and the run goes on", async () => {
  const yard = newYard(granted);
  const server = await serveHttp(yard);
  const planner = await server.connect("planner");
  await planner.submit("slow", script({ until: "go" }));
  const { pid } = await yard.started("slow");
  const progress = [];
  const waiting = planner.call(
    "agent_query",
    { action: "wait", id: "slow", wait_s: 3600 },
    { onprogress: (step) => progress.push(step.progress) },
  );
  await expect.poll(() => progress.slice(0, 2)).toEqual([1, 2]);

  expect(await server.stop()).toMatchObject({ exitCode: 0, stdout: "" });
  expect(await waiting).toMatchObject({ ok: true, timed_out: true, tasks: [{ state: "in-progress" }] });
  expect(isAlive(pid)).toBe(true);

  // The same client goes on with the next server, since there was no session to lose.
  await serveHttp(yard, { args: ["--port", new URL(server.url).port] });
  const settled = planner.settled("slow");
  yard.release("go");
  expect(await settled).toMatchObject({ state: "completed", run: 1 });
});

test("only its own agent cancels a wait", async () => {
  const yard = newYard();
  const server = await serveHttp(yard);
  await (await server.connect("planner")).submit("open", "Do it", { target_agent: "any" });
  const cancel = (name, requestId) =>
    post(server, name, { method: "notifications/cancelled", params: { requestId } });
  const response = await post(server, "planner", {
    id: 7,
    method: "tools/call",
    params: {
      name: "agent_query",
      arguments: { action: "wait", id: "open", wait_s: 3600 },
      _meta: { progressToken: 1 },
    },
  });
  let heard = "";
  const ended = (async () => {
    for await (const chunk of response.body) heard += Buffer.from(chunk);
  })();

  await cancel("builder", 7);
  await cancel("planner", 8);
  await expect.poll(() => heard).toContain('"progress":2');
  expect(heard).not.toContain("timed_out");
  await cancel("planner", 7);
  await ended;
  expect(heard).toContain('"timed_out":true');
});

test("a dropped wait claims nothing", async () => {
  const server = await serveHttp(newYard());
  const dropped = new AbortController();
  const params = { name: "claim_task", arguments: { wait_s: 3600 } };
  await post(server, "builder", { id: 1, method: "tools/call", params }, dropped.signal);
  dropped.abort();
  const planner = await server.connect("planner");
  expect(await planner.submit("job", "Do it", { target_agent: "builder", wait_s: 1 })).toMatchObject({
    task: { state: "approved", run: 0 },
  });
});

test("each call renews its caller's leases, and a held lock delays only that task", async () => {
  const yard = newYard();
  const server = await serveHttp(yard);
  const [planner, builder] = [await server.connect("planner"), await server.connect("builder")];
  const { uuid } = (await planner.submit("job", "Do it", { target_agent: "any" })).task;
  await builder.call("claim_task", { lease_s: 20 });
  const lease = () => JSON.stringify(recordOf(yard, uuid).taskyard.runs[0].lease);
  const first = lease();
  const renewedBy = async (agent) => (await agent.call("list_tasks")) && lease() !== first;

  // A renewal is written once it gains a tenth of the lease, so this wait makes one due.
  await planner.query("wait", "job", { wait_s: 2.5 });
  expect(await renewedBy(planner)).toBe(false);
  const lock = tryLock(join(yard.queue, ".locks", `${uuid}.lock`));
  expect(await renewedBy(builder)).toBe(false);
  lock.release();
  await expect.poll(lease).not.toBe(first);
});
