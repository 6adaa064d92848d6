import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REQUEST } from "../queue/support.ts";
import { credentialsFor, serveHttp, tokenOf } from "../support/http.ts";
import { newYard, script } from "../support/yard.ts";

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

  const paths = readdirSync(yard.root, { recursive: true }).filter((path) =>
    statSync(join(yard.root, path)).isFile(),
  );
  const texts = Object.fromEntries(
    paths.map((path) => [path, readFileSync(join(yard.root, path), "latin1")]),
  );
  const holding = (value) =>
    Object.entries({ ...texts, stdout, stderr, replies: JSON.stringify(replies) })
      .filter(([, text]) => text.includes(value))
      .map(([place]) => place);
  expect(holding("passed-on")).toEqual(
    expect.arrayContaining(["work/worker.env", "work/check.env", expect.stringMatching(/environments/)]),
  );
  const { TASK_QUEUE_CLIENT_SCOPES_BOT: _, ...configured } = credentialsFor(agents, clients);
  for (const secret of [...Object.values(configured), ...["shell", "bot", "stranger"].map(tokenOf)])
    expect(holding(secret), secret).toEqual([]);
});
