import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planOf, writer } from "../plans/support.ts";
import { makeRepository, sh } from "../support/git.ts";
import { newYard } from "../support/yard.ts";
import { newDatabase } from "./support/database.ts";

async function remoteYard() {
  const yard = newYard({}, { TASKYARD_STORE: await newDatabase() });
  const origin = join(yard.root, "origin.git");
  sh(makeRepository(yard.work, { "README.md": "A project.\n" }), `git clone -q --bare . ${origin}`);
  return { yard, origin, lead: await yard.connect() };
}

async function carryOut(lead, origin, tasks) {
  const terms = { repo: `file://${origin}`, base: "main", branch: "feature", until: "idle", wait_s: 150 };
  expect(await lead.call("agent_submit", planOf(tasks, terms), { timeout: 160_000 })).toMatchObject({
    task: { state: "completed" },
  });
}

test("a plan with repo is carried out by two runners, on a branch that they make on the remote", async () => {
  const { yard, origin, lead } = await remoteYard();
  await Promise.all([yard.runner("one"), yard.runner("two")]);
  await carryOut(lead, origin, [
    writer("a", { runs_on: ["one"] }),
    writer("b", { runs_on: ["two"], depends_on: ["a"], checks: ["test -f a.txt"] }),
  ]);
  expect(await lead.task("p.b")).toMatchObject({ runner: "two", merged: true });
  expect((await lead.query("diff", "p")).files.map(({ path }) => path)).toEqual(["a.txt", "b.txt"]);
  expect(await lead.control("accept", "p", 0)).toMatchObject({
    task: { commit: sh(origin, "git rev-parse feature") },
  });
  expect(await lead.control("merge", "p", 0, { wait_s: 100 })).toMatchObject({ task: { merged: true } });
  expect(sh(origin, "git rev-parse main")).toBe(sh(origin, "git rev-parse feature"));
});

test("a plan's merge waits for a runner that could have done its work, and needs no clone there", async () => {
  const { yard, origin, lead } = await remoteYard();
  const first = await yard.runner("first", ["--label", "gpu"]);
  await yard.runner("plain");
  const checks = [`echo "$WHO" >${yard.note("checked-by")}`];
  await carryOut(lead, origin, [writer("a", { runs_on: ["gpu"], checks })]);
  first.child.kill("SIGTERM");
  await first.child;

  await lead.control("accept", "p", 0);
  expect(await lead.control("merge", "p", 0, { wait_s: 0 })).toMatchObject({
    task: { merged: false, blocked_by: ["a runner that fits its last task has yet to take it"] },
  });
  await yard.runner("second", ["--label", "gpu"], { env: { WHO: "second" } });
  await expect.poll(() => lead.task("p")).toMatchObject({ merged: true });
  expect(await yard.noted("checked-by")).toBe("second");
  expect(sh(origin, "git rev-parse main")).toBe(sh(origin, "git rev-parse feature"));
});

test("a plan's merge that failed on one runner can be asked of another", async () => {
  const { yard, origin, lead } = await remoteYard();
  const first = await yard.runner("first");
  await carryOut(lead, origin, [writer("a")]);
  await lead.control("accept", "p", 0);
  const hook = join(origin, "hooks", "pre-receive");
  writeFileSync(hook, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  expect(await lead.control("merge", "p", 0, { wait_s: 100 })).toMatchObject({
    error: expect.stringContaining("pre-receive hook declined"),
  });
  first.child.kill("SIGTERM");
  await first.child;

  rmSync(hook);
  await yard.runner("second");
  expect(await lead.control("merge", "p", 0, { wait_s: 30 })).toMatchObject({ task: { merged: true } });
});
