import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ifPresent } from "../../src/platform/durable.ts";
import { REQUEST } from "../queue/support.ts";
import { credentialsFor, serveHttp, tokenOf } from "../support/http.ts";
import { newYard, script } from "../support/yard.ts";

const filesHolding = (root, text) =>
  readdirSync(root, { recursive: true }).filter((path) =>
    ifPresent(() => statSync(join(root, path)).isFile() && readFileSync(join(root, path)).includes(text)),
  );

test("no secret reaches a log, a record, a reply or a worker", async () => {
  const yard = newYard({ agents: { planner: { backends: ["puppet"] } } });
  const [agents, clients] = [["planner", "builder"], { bot: "read,operator-write" }];
  const env = { TASK_QUEUE_TOKEN: tokenOf("shell"), HARMLESS: "passed-on" };
  const server = await serveHttp(yard, { agents, clients, env });
  const planner = await server.connect("planner");

  // The worker and its check each write out their whole environment.
  const dump = script({ sh: "env >worker.env" });
  await planner.run("dump", dump, { checks: ["env | tee check.env"] });
  // This one keeps its environment on disk until it can start.
  await planner.submit("later", dump, { depends_on: ["dump"], workflow_mode: "auto" });
  const { task_id } = await planner.call("submit_task", REQUEST);
  const replies = [
    await server.post(`/tasks/${task_id}/approve`),
    await server.post(`/tasks/${task_id}/park`, {}, { "X-Task-Queue-Token": tokenOf("bot") }),
    await server.post(`/tasks/${task_id}/park`, {}, { "X-Task-Queue-Secret": tokenOf("builder") }),
    await server.post("/mcp", "{", { Authorization: `Bearer ${tokenOf("builder")}` }),
    await server.post("/mcp", {}, { Authorization: `Bearer ${tokenOf("stranger")}` }),
    await server.get("/tasks"),
    await planner.query("result", "dump"),
    await planner.call("agent_backends"),
  ];
  const { stdout, stderr } = await server.stop();

  expect(filesHolding(yard.root, "passed-on")).toEqual(
    expect.arrayContaining(["work/worker.env", "work/check.env", expect.stringMatching(/environments/)]),
  );
  const { TASK_QUEUE_CLIENT_SCOPES_BOT: _, ...configured } = credentialsFor(agents, clients);
  for (const secret of [...Object.values(configured), ...["shell", "bot", "stranger"].map(tokenOf)]) {
    expect(filesHolding(yard.root, secret), secret).toEqual([]);
    expect(JSON.stringify([stdout, stderr, replies])).not.toContain(secret);
  }
});

test("an agent that --dispatch launches gets this server's address, and no token but its own", async () => {
  const yard = newYard();
  yard.configure({ agents: { builder: { backend: "puppet", project_dir: yard.work } } });
  const server = await serveHttp(yard, { args: ["--dispatch"], clients: { bot: "read" } });
  const planner = await server.connect("planner");
  await planner.call("submit_task", { ...REQUEST, workflow_mode: "auto" });
  await expect.poll(() => yard.starts()).toHaveLength(1);

  const [start] = yard.starts();
  expect(start.mcp_servers["task-queue"]).toEqual({
    url: `${server.url}/mcp`,
    headers: { Authorization: `Bearer ${tokenOf("builder")}` },
  });
  expect(JSON.stringify(start).replaceAll(tokenOf("builder"), "")).not.toMatch(/for-tests|sha256:/);
  const { exitCode, stderr } = await server.stop();
  expect(exitCode).toBe(0);
  expect(stderr).not.toContain("for-tests");
  await expect.poll(() => filesHolding(yard.home, "for-tests")).toEqual([]);
});
