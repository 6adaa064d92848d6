import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serveHttp, tokenOf } from "../support/http.ts";
import { isAlive, newYard, script } from "../support/yard.ts";

const granted = { agents: { planner: { backends: ["puppet"] } } };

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
  const post = (name, message) =>
    fetch(`${server.url}/mcp`, {
      method: "POST",
      headers: {
        Authorization: `bearer ${tokenOf(name)}`,
        Accept: "application/json, text/event-stream",
        "Content-Type": "application/json",
      },
      body: JSON.stringify({ jsonrpc: "2.0", ...message }),
    });
  const cancel = (name, requestId) =>
    post(name, { method: "notifications/cancelled", params: { requestId } });
  const response = await post("planner", {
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
