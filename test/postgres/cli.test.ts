import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { heard, json, progress, puppet } from "../cli/support.ts";
import { makeRepository } from "../support/git.ts";
import { newYard } from "../support/yard.ts";
import { newDatabase } from "./support/database.ts";

test("the operator's commands work on PostgreSQL", async () => {
  const url = await newDatabase();
  const yard = newYard({}, { TASKYARD_STORE: url });
  makeRepository(yard.work, { "a.txt": "one\n" });
  yard.cli(["runner", "--name", "r1"]);
  const steps = [progress("thinking about it"), { until: "go" }, { sh: "echo two >> a.txt" }];
  const child = yard.cli([...puppet("t", ...steps), "--isolation", "worktree", "--store", url]);
  await expect.poll(heard(child.stderr)).toContain("thinking about it");
  yard.release("go");
  const { stdout, exitCode } = await child;
  expect(exitCode).toBe(0);
  expect(stdout).not.toContain(new URL(url).password);

  expect((await yard.cli(["backends"])).stdout).toMatch(/puppet +available.* r1/);
  expect((await json(yard, "list", "--changed", "a.txt")).tasks).toMatchObject([{ id: "t", runner: "r1" }]);
  expect((await json(yard, "usage")).total.runs).toBe(1);
  const { task } = await json(yard, "discard", "t", "--expected-run", "1");
  const swept = await json(yard, "gc", "--older-than", "0");
  expect(swept).toMatchObject({ worktrees: [{ id: "t" }], logs: [{ id: "t" }], kept: [] });
  expect([task.cwd, join(yard.home, "runs", task.uuid, "1", "events.jsonl")].filter(existsSync)).toEqual([]);
  expect((await yard.cli(["logs", "t"])).stdout).toContain("Removed by taskyard gc");
});
