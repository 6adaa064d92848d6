// Work may be handled by a machine whose clone is new, or that has none.

import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { clonePath } from "../../src/engine/home/home.ts";
import { waitFor } from "../evidence/support.ts";
import { planOf, planYard, writer } from "../plans/support.ts";
import { sh, writeFiles } from "../support/git.ts";

async function remoteYard() {
  const made = await planYard();
  const { yard } = made;
  const origin = join(yard.root, "origin.git");
  sh(yard.work, `git clone -q --bare . ${origin}`);
  return {
    ...made,
    origin,
    terms: { repo: `file://${origin}`, base: "main", checks: ["true"], accept: "checks" },
    dropClones: () => rmSync(join(yard.home, "clones"), { recursive: true }),
  };
}

/** Its last commit is the user's own, so no task's branch holds it. */
async function acceptedPlan({ yard, lead, submit, idle, origin, terms }) {
  await submit(planOf([writer("a")], { ...terms, branch: "feature" }));
  await idle();
  sh(yard.work, `git fetch -q ${origin} feature; git checkout -q FETCH_HEAD`);
  sh(yard.work, `echo own >own.txt; git add own.txt; git commit -qm Own; git push -q ${origin} HEAD:feature`);
  expect(await lead.control("accept", "p", 0)).toMatchObject({ task: { state: "accepted" } });
}

test("tasks that begin together make one clone between them", async () => {
  const { yard, lead, origin, terms } = await remoteYard();
  // The first `git init` lasts until every task is under way. Two at once can trip over each other.
  const hold = `echo >>${yard.note("inits")}; ${waitFor("go")}`;
  const shim = `#!/bin/sh\ncase "$*" in *" init "*) ${hold};; esac\nexec ${sh(yard.root, "command -v git")} "$@"\n`;
  writeFileSync(join(yard.root, "bin", "git"), shim, { mode: 0o755 });
  const ids = ["a", "b", "c", "d"];
  for (const id of ids)
    expect(await lead.submit(id, writer(id).prompt, terms)).toMatchObject({ task: { state: "in-progress" } });
  yard.release("go");
  for (const id of ids) await expect.poll(() => lead.task(id)).toMatchObject({ state: "accepted" });
  expect(readFileSync(yard.note("inits"), "utf8")).toBe("\n");
  expect(ids.map((id) => sh(origin, `git show taskyard/${id}:${id}.txt`))).toEqual(ids);
});

test("a clone that a kill left half made is finished", async () => {
  const { yard, lead, terms } = await remoteYard();
  writeFiles(clonePath({ path: yard.home }, terms.repo), { ".git/HEAD": "ref: refs/heads/taskyard-clone\n" });
  expect(await lead.run("t", writer("t").prompt, terms)).toMatchObject({ state: "accepted" });
});

test("accepted work lands from the remote when the clone is gone", async () => {
  const { lead, origin, terms, dropClones } = await remoteYard();
  await lead.run("t", writer("t").prompt, terms);
  dropClones();
  expect(await lead.control("merge", "t", 1, { wait_s: 100 })).toMatchObject({ task: { merged: true } });
  expect(sh(origin, "git show main:t.txt")).toBe("t");
});

test("accepted work lands when the user's repository has forgotten its worktree", async () => {
  const { yard, lead } = await planYard();
  await lead.run("t", writer("t").prompt, { isolation: "worktree", checks: ["true"], accept: "checks" });
  sh(yard.work, "rm -r .git/worktrees; echo own >own.txt; git add own.txt; git commit -qm Own");
  expect(await lead.control("merge", "t", 1, { wait_s: 100 })).toMatchObject({ task: { merged: true } });
  expect(sh(yard.work, "git show main:t.txt")).toBe("t");
});

test("a plan lands with no clone, and has its diff after its branch was deleted", async () => {
  const made = await remoteYard();
  const { lead, origin, dropClones } = made;
  await acceptedPlan(made);
  dropClones();
  expect(await lead.control("merge", "p", 0, { wait_s: 100 })).toMatchObject({ task: { merged: true } });
  expect(sh(origin, "git show main:own.txt")).toBe("own");

  sh(origin, "git branch -D feature");
  dropClones();
  expect(await lead.query("diff", "p")).toMatchObject({ files: [{ path: "a.txt" }, { path: "own.txt" }] });
  expect(sh(origin, "git branch --list feature")).toBe("");
});

test("a task that depends on a plan starts from its commit, and lands it, in a clone that never saw it", async () => {
  const made = await remoteYard();
  const { lead, origin, terms, dropClones } = made;
  await acceptedPlan(made);
  dropClones();
  const task = await lead.run("t", writer("t").prompt, {
    ...terms,
    depends_on: ["p"],
    checks: ["test -f own.txt"],
  });
  expect(task).toMatchObject({ state: "accepted" });
  dropClones();
  expect(await lead.control("merge", "t", 1, { wait_s: 100 })).toMatchObject({ task: { merged: true } });
  expect(sh(origin, "git ls-tree --name-only main").split("\n")).toEqual([
    "README.md",
    "a.txt",
    "own.txt",
    "t.txt",
  ]);
});

test("a plan's branch that was deleted is said to be gone, and no new clone makes an empty one", async () => {
  const made = await remoteYard();
  const { lead, submit, origin, terms, dropClones } = made;
  await acceptedPlan(made);
  sh(origin, "git branch -D feature");
  const gone = { code: "blocked", error: "The branch feature of plan p is gone. Restore it." };
  expect(await lead.query("diff", "p")).toMatchObject(gone);
  dropClones();
  expect(await lead.query("diff", "p")).toMatchObject(gone);
  expect(await lead.task("p")).toMatchObject({ state: "accepted" });

  await submit(planOf([writer("a"), writer("b")], { ...terms, branch: "feature" }));
  expect(await lead.settled("p.b")).toMatchObject({ state: "failed", reason: "git_failed" });
  expect(sh(origin, "git branch --list feature")).toBe("");
});

test("a plan that a forge has merged, and whose branch it has deleted, is found on its base", async () => {
  const made = await remoteYard();
  const { lead, origin } = made;
  await acceptedPlan(made);
  const tip = sh(origin, "git rev-parse feature");
  sh(origin, "git branch -f main feature; git branch -D feature");
  expect(await lead.control("merge", "p", 0, { wait_s: 100 })).toMatchObject({ task: { merged: true } });
  expect(sh(origin, "git rev-parse main")).toBe(tip);
});
