import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { waitFor } from "../evidence/support.ts";
import { planOf, writer } from "../plans/support.ts";
import { makeRepository, sh } from "../support/git.ts";
import { isAlive, newYard } from "../support/yard.ts";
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
    task: { merged: false, blocked_by: ["a runner that could have done its tasks has yet to take it"] },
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

test("a plan's merge goes to the runner that could have done the most of its tasks", async () => {
  const { yard, origin, lead } = await remoteYard();
  await yard.runner("small", ["--label", "linux"]);
  await yard.runner("big", ["--label", "linux", "--label", "gpu"], { env: { GPU: "1" } });
  await yard.runner("mac");
  await carryOut(lead, origin, [
    writer("a", { runs_on: ["gpu"], checks: ['test -n "$GPU"'] }),
    writer("b", { runs_on: ["linux"] }),
    writer("c", { runs_on: ["mac"], depends_on: ["a", "b"] }),
  ]);
  await lead.control("accept", "p", 0);
  expect(await lead.control("merge", "p", 0, { wait_s: 100 })).toMatchObject({ task: { merged: true } });
});

test("a plan says so when its merge waits for the runner of the task that resolved its conflicts", async () => {
  const { yard, origin, lead } = await remoteYard();
  const { child } = await yard.runner("one");
  await carryOut(lead, origin, [writer("a")]);
  await lead.control("accept", "p", 0);
  sh(yard.work, `echo own >a.txt; git add a.txt; git commit -qm Own; git push -q ${origin} main`);
  expect(await lead.control("merge", "p", 0, { wait_s: 100 })).toMatchObject({ code: "merge_conflict" });
  await lead.settled("p.resolve-1");
  await lead.control("continue", "p.resolve-1", 1, { request_id: "r", prompt: writer("a").prompt });
  await lead.settled("p.resolve-1");
  await lead.control("accept", "p.resolve-1", 2);
  child.kill("SIGTERM");
  await child;

  expect(await lead.control("merge", "p", 0, { wait_s: 0 })).toMatchObject({
    task: { blocked_by: ["p.resolve-1: the runner with its files has yet to take it"] },
  });
  await yard.runner("one");
  await expect.poll(() => lead.task("p")).toMatchObject({ merged: true, blocked_by: [] });
});

test("a lost merge is stopped when its runner is back, even after another runner has tried", async () => {
  const { yard, origin, lead } = await remoteYard();
  const first = await yard.runner("one");
  const hold = `test "$WHO" = one || exit; echo $$ >${yard.note("check")}; ${waitFor("never")}`;
  await carryOut(lead, origin, [writer("a", { checks: [`test ! -e own.txt || { ${hold}; }`] })]);
  await lead.control("accept", "p", 0);
  sh(yard.work, `echo own >own.txt; git add own.txt; git commit -qm Own; git push -q ${origin} main`);
  first.child.kill("SIGTERM");
  await first.child;
  const { child } = await yard.runner("one", ["--lease", "4"], { env: { WHO: "one" } });
  await lead.control("merge", "p", 0, { wait_s: 0 });
  const check = Number(await yard.noted("check"));
  child.kill("SIGKILL");
  await expect.poll(() => lead.task("p")).toMatchObject({ fault: "contact" });

  await yard.runner("two");
  expect(await lead.control("merge", "p", 0, { wait_s: 100 })).toMatchObject({ code: "evidence_failed" });
  await yard.runner("one");
  await expect.poll(() => isAlive(check)).toBe(false);
  expect(sh(origin, "git log -1 --format=%s main")).toBe("Own");
});

test("gc sees that a task has landed along with a dependent on another runner", async () => {
  const { yard, origin, lead } = await remoteYard();
  const [{ home }] = await Promise.all([yard.runner("one"), yard.runner("two")]);
  const terms = { repo: `file://${origin}`, base: "main", checks: ["true"], accept: "checks" };
  await lead.run("a", writer("a").prompt, { ...terms, runs_on: ["one"] });
  await lead.run("b", writer("b").prompt, { ...terms, runs_on: ["two"], depends_on: ["a"] });
  await lead.control("merge", "b", 1, { wait_s: 100 });
  const { stdout } = await yard.cli(["--home", home, "gc", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({ worktrees: [{ id: "a" }], kept: [] });
});
