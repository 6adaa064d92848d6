import { expect, test } from "vitest";
import { does, repositoryIn } from "../evidence/support.ts";
import { newYard } from "../support/yard.ts";

async function withAcceptedTask() {
  const yard = newYard();
  const lead = await yard.connect([], { cwd: repositoryIn(yard, "shop") });
  await lead.run("t", does("echo new > new.txt"), { isolation: "worktree" });
  const { task } = await lead.control("accept", "t", 1);
  return { yard, task };
}

test("merge --all --here, typed in a task's worktree, lands the work of that task's repository", async () => {
  const { yard, task } = await withAcceptedTask();
  const { stdout } = await yard.cli(["merge", "--all", "--here", "--json"], { cwd: task.cwd });
  expect(JSON.parse(stdout).tasks).toMatchObject([{ id: "t", merged: true }]);
});

test("merge of several tasks keeps its note in each one's history", async () => {
  const { yard } = await withAcceptedTask();
  await yard.cli(["merge", "--all", "--note", "For the release"]);
  const { history } = JSON.parse((await yard.cli(["show", "t", "--json"])).stdout);
  expect(history).toContainEqual(expect.objectContaining({ action: "merge", note: "For the release" }));
});
