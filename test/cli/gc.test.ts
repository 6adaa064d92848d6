import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeRepository, sh } from "../support/git.ts";
import { newYard, script } from "../support/yard.ts";
import { json, progress } from "./support.ts";

test("gc removes merged and discarded worktrees, and says why it kept each other one", async () => {
  const yard = newYard();
  makeRepository(yard.work, { "a.txt": "one\n" });
  const lead = await yard.connect();
  const fates = {
    merged: [["accept", "merge"]],
    discarded: [["discard"]],
    unmerged: [["accept"], "not merged"],
    unreviewed: [[], "it is completed"],
    edited: [["discard"], "uncommitted work: notes.txt"],
    needed: [["accept", "merge"], "later depends on it"],
    visited: [["discard"], "guest works in it"],
    resumed: [["discard"], "it is in-progress"],
  };
  const trees = {};
  for (const [id, [actions]] of Object.entries(fates)) {
    trees[id] = (await lead.run(id, script({ sh: `echo work > ${id}.txt` }), { isolation: "worktree" })).cwd;
    for (const action of actions) expect(await lead.control(action, id, 1)).toMatchObject({ ok: true });
  }
  writeFileSync(join(trees.edited, "notes.txt"), "Mine");
  await lead.submit("later", "Review it", { depends_on: ["needed"], start: false });
  await lead.submit("guest", "Look around", { cwd: trees.visited, start: false });
  await lead.control("continue", "resumed", 1, { request_id: "r", prompt: script({ until: "never" }) });
  const standing = () => Object.keys(trees).filter((id) => existsSync(trees[id]));
  const kept = Object.entries(fates).filter(([, [, why]]) => why);

  const inRun = await yard.cli(["gc"], {
    env: { TASKYARD_RUN: (await yard.started("resumed", 2)).env.TASKYARD_RUN },
  });
  expect(inRun.stderr).toMatch(/^forbidden/);
  const { stdout } = await yard.cli(["gc", "--dry-run"]);
  expect(stdout).toMatch(/^Would remove\n(.*(merged|discarded); its branch stays\n){2}\nKept\n/);
  for (const [id, [, why]] of kept) expect(stdout).toMatch(new RegExp(`worktree of ${id}: .*${why}`));
  expect(standing()).toEqual(Object.keys(fates));

  expect((await json(yard, "gc")).worktrees.map(({ id }) => id).sort()).toEqual(["discarded", "merged"]);
  expect(standing()).toEqual(kept.map(([id]) => id));
  expect(sh(yard.work, "git show taskyard/discarded:discarded.txt")).toBe("work");
  expect((await yard.cli(["diff", "discarded"])).stdout).toContain("+work");
});

test("gc removes the old logs of runs that have ended; results and evidence stay", async () => {
  const yard = newYard();
  const lead = await yard.connect();
  const steps = [progress("a private thought"), { sh: "echo noise >&2" }, { result: { text: "The answer" } }];
  const { uuid } = await lead.run("ended", script(...steps), { checks: ["true"] });
  await lead.submit("live", script(progress("still here"), { until: "never" }));
  const logsOf = async (id) => JSON.stringify(await lead.query("events", id));
  await expect.poll(() => logsOf("live")).toContain("still here");
  const result = await lead.query("result", "ended");

  expect((await yard.cli(["gc"])).stdout).toBe("Nothing to remove. Logs are kept for 30 days.");
  expect((await json(yard, "gc", "--older-than", "0", "--dry-run")).logs).toMatchObject([
    { id: "ended", run: 1 },
  ]);
  expect(await logsOf("ended")).toContain("a private thought");
  expect((await yard.cli(["gc", "--older-than", "0"])).stdout).toMatch(/^Removed\n {2}the logs of 1 run/);
  expect((await yard.cli(["logs", "ended"])).stdout.trim()).toBe("taskyard Removed by taskyard gc.");
  expect(readFileSync(join(yard.home, "runs", uuid, "1", "stderr.log"), "utf8")).toBe("");
  expect(await logsOf("live")).toContain("still here");
  expect(await lead.query("result", "ended")).toEqual(result);
  expect((await json(yard, "gc", "--older-than", "0")).logs).toEqual([]);
});
