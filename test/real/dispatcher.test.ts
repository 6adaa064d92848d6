import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { plant, recordOf } from "../queue/support.ts";
import { serveHttp, tokenOf } from "../support/http.ts";
import { newYard } from "../support/yard.ts";
import { mcpTool, onWord } from "./fixtures.ts";
import { cleanEnvironment } from "./support/environment.ts";
import { startModel } from "./support/model.ts";

test("claude, launched by the dispatcher, claims and closes its task over HTTP", async () => {
  const id = randomUUID();
  const update = (fields) => mcpTool("task-queue", "update_task", { task_id: id, ...fields });
  const { url, journal } = await startModel(
    onWord(id, update({ status: "in-progress" }), update({ status: "completed", output: "Built" })),
  );
  const { env, cwd } = cleanEnvironment(url);
  const yard = newYard({ agents: { builder: { project_dir: cwd } } }, env);
  const server = await serveHttp(yard, { args: ["--dispatch"] });
  plant(yard, { id, workflow_mode: "auto" });

  await expect.poll(() => recordOf(yard, id).taskyard?.runs[0].outcome).toBeDefined();
  const { status, result, history, taskyard } = recordOf(yard, id);
  expect(taskyard.runs).toMatchObject([{ kind: "launch", backend: "claude", outcome: "completed" }]);
  expect([status, result.output, result.completed_by]).toEqual(["completed", "Built", "builder"]);
  expect(history).toContainEqual(expect.objectContaining({ status: "in-progress", actor: "builder" }));
  expect(journal.join() + server.log()).not.toContain(tokenOf("builder"));
  // Only the server over HTTP offers the controller's tools too.
  expect(journal.join()).toContain("mcp__task-queue__agent_query");
});
