import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { does, inRuns, repositoryIn, waitFor } from "../evidence/support.ts";
import { sh } from "../support/git.ts";
import { isAlive, newYard } from "../support/yard.ts";
import { commits, subjects, writeHook } from "./support.ts";

const CHECK = "! grep -rn -e '^<<<<<<<' -e broken src";

async function shop(defaults = {}) {
  const yard = newYard({ defaults: { isolation: "worktree", cross_check: false, ...defaults } });
  const cwd = repositoryIn(yard, "shop");
  return { yard, cwd, lead: await yard.connect([], { cwd }) };
}
const says = (command, subject) => [{ sh: command }, { result: { text: `Did it.\nCommit: ${subject}` } }];

test("six tasks, one sent back and two in conflict, leave six commits that each pass the checks", async () => {
  const { yard, cwd, lead } = await shop({ checks: [CHECK] });
  const tasks = {
    model: {
      ...inRuns(
        says(
          "echo model > src/model.txt; git add -A; git -c user.name=A -c user.email=a@b commit -m wip",
          "Add the model",
        ),
      ),
    },
    keys: inRuns(
      "echo SECRET=1 > src/keys.txt",
      says("echo from the environment > src/keys.txt", "Read keys from the environment"),
    ),
    left: inRuns(says("sed -i s/two/left/ src/app.txt", "Turn left")),
    right: inRuns(
      says("sed -i s/two/right/ src/app.txt", "Turn right"),
      "sed -i '/^<<</,/^>>>/c both' src/app.txt",
    ),
    docs: inRuns("echo docs > README"),
  };
  await Promise.all(Object.entries(tasks).map(([id, terms]) => lead.run(id, `Write the ${id}.`, terms)));
  await lead.control("continue", "keys", 1, { prompt: "No secret", request_id: "r", wait_s: 100 });
  for (const id of Object.keys(tasks)) await lead.control("accept", id, id === "keys" ? 2 : 1);
  await lead.run("cart", commits("cp src/model.txt src/cart.txt", "Add the cart"), { depends_on: ["model"] });
  await lead.control("accept", "cart", 1);
  expect(yard.starts("cart")[0].brief).toContain("`Commit: <subject>`");

  expect(await lead.control("merge", "cart", 1)).toMatchObject({ task: { merged: true } });
  const all = await yard.cli(["merge", "--all"]);
  expect(all).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/right: not merged\n.*merge_conflict.*src\/app.txt/),
  });
  expect(all.stdout).toContain("Next: taskyard continue right --expected-run 1");
  expect((await lead.query("list")).tasks[0]).toMatchObject({
    id: "right",
    state: "accepted",
    reason: "merge_failed",
  });
  await lead.control("continue", "right", 1, { request_id: "r", wait_s: 100 });
  await lead.control("accept", "right", 2);
  expect(await yard.cli(["merge", "right"])).toMatchObject({ exitCode: 0 });

  expect(subjects(cwd).slice(1)).toEqual([
    "Add the model",
    "Add the cart",
    "Read keys from the environment",
    "Turn left",
    "Write the docs",
    "Turn right",
  ]);
  expect(sh(cwd, "git log --patch main")).not.toContain("SECRET");
  expect(sh(cwd, "git log -1 --format=%B taskyard/model")).toBe(
    "Add the model\n\nDid it.\n\nTask: model\nAgent: puppet",
  );
  expect(await lead.task("model")).toMatchObject({ merged: true, commit: sh(cwd, "git rev-parse main~5") });
  expect(JSON.parse((await yard.cli(["gc", "--json"])).stdout).worktrees).toHaveLength(6);
  sh(
    cwd,
    `test -z "$(git rev-list --merges main)"; for c in $(git rev-list main); do git checkout -q $c; ${CHECK} || exit 1; done`,
  );
});

test("work that was squashed in by hand is freed, and accepted work is discarded unless it was built on", async () => {
  const { yard, cwd, lead } = await shop({ checks: ["true"], accept: "checks" });
  const [squashed] = await Promise.all(
    ["squashed", "base"].map((id) => lead.run(id, does(`echo 1 > ${id}`))),
  );
  await lead.run("top", does("echo 1 > top"), { depends_on: ["base"] });
  sh(
    cwd,
    "git merge -q --squash taskyard/squashed; git commit -qm PR; echo 2 > squashed; git commit -qam later",
  );
  await yard.cli(["gc"]);
  expect([existsSync(squashed.cwd), await lead.task("squashed")]).toMatchObject([
    false,
    { merged: true, commit: sh(cwd, "git rev-parse main~") },
  ]);
  expect(await lead.control("discard", "squashed", 1)).toMatchObject({ code: "wrong_state" });
  expect(await lead.control("discard", "base", 1)).toMatchObject({
    code: "wrong_state",
    error: expect.stringContaining("top"),
  });
  for (const id of ["top", "base"])
    expect(await lead.control("discard", id, 1)).toMatchObject({ task: { state: "discarded" } });
});

test("a hook that hangs is stopped like a check, and the log calls it by its name", async () => {
  const { yard, cwd, lead } = await shop();
  writeHook(cwd, "pre-commit", `echo $$ > ${yard.note("hook")}; exec sleep 600`);
  const task = await lead.run("t", does("echo 1 > n"), { timeout_s: 3 });
  expect(task.evidence.problems).toEqual([expect.stringContaining('"pre-commit hook" timed out')]);
  expect(isAlive(await yard.noted("hook"))).toBe(false);
  expect((await yard.cli(["logs", "t"])).stdout).toContain("Running: the pre-commit hook");
});

const LANDS = { land: true, accept: "checks", workflow_mode: "auto", checks: [CHECK] };

test("with `land`, a conflict and a refused message go back to the worker, and a dependent starts on what landed", async () => {
  const { yard, cwd, lead } = await shop(LANDS);
  writeHook(cwd, "commit-msg", 'head -1 "$1" | grep -q ^feat');
  const late = [{ until: "go" }, ...says("sed -i s/two/late/ src/app.txt", "feat: be late")];
  await lead.submit("late", "work", inRuns(late, "sed -i '/^<<</,/^>>>/c both' src/app.txt"));
  await lead.submit("next", commits("git log -1 --format=%s > seen", "feat: go on"), {
    depends_on: ["late"],
  });
  await yard.started("late");
  const early = await lead.run(
    "early",
    "work",
    inRuns(says("sed -i s/two/early/ src/app.txt", "Early"), says("", "feat: be early")),
  );
  expect(early).toMatchObject({ run: 2, merged: true });
  yard.release("go");
  await expect.poll(async () => (await lead.task("next")).merged).toBe(true);

  expect(subjects(cwd).slice(1)).toEqual(["feat: be early", "feat: be late", "feat: go on"]);
  expect(sh(cwd, "cat seen; git status --short")).toBe("feat: be late");
  const [first, second] = yard.starts("late");
  expect(second).toMatchObject({
    session_id: `session-${first.pid}`,
    prompt: expect.stringContaining("conflicts with main"),
  });
});

test("work goes back three times at most", async () => {
  const { lead } = await shop({ ...LANDS, checks: ["test ! -d .git"], retries: 1 });
  const task = await lead.run("t", "work", inRuns("echo 1 > n"));
  expect(task).toMatchObject({
    run: 4,
    state: "accepted",
    merged: false,
    reason: "merge_failed",
    fault: "work",
  });
});

test("a landing that is held up by the user, the base or a dependency tells no worker, and is tried again", async () => {
  const { yard, cwd, lead } = await shop(LANDS);
  const held = (fault) => ({ run: 1, state: "accepted", merged: false, reason: "merge_failed", fault });
  sh(cwd, "echo draft > mine");
  expect(await lead.run("a", does("echo 1 > mine"))).toMatchObject(held("checkout"));
  expect(await lead.control("continue", "a", 1, { request_id: "r" })).toMatchObject({
    code: "invalid_input",
  });
  sh(cwd, "rm mine");
  await yard.cli(["dispatch", "--once"]);
  expect(await lead.settled("a")).toMatchObject({ merged: true });

  await lead.run("manual", does("echo 1 > manual"), { land: false });
  expect(await lead.run("b", does("echo 1 > b"), { depends_on: ["manual"] })).toMatchObject({
    ...held("dependency"),
    blocked_by: ["manual"],
  });
  const breaks = `cd ${cwd}; echo broken > src/old.txt; git -c user.name=U -c user.email=u@b commit -qam broken`;
  expect(await lead.run("c", does(`echo 1 > c; ${breaks}`), { waive: ["outside"] })).toMatchObject(
    held("base"),
  );
  sh(cwd, "git revert --no-edit HEAD");
  await lead.control("merge", "manual", 1);
  for (const id of ["b", "c"]) await expect.poll(() => lead.task(id)).toMatchObject({ run: 1, merged: true });
});

test("a cancel takes one task out of a batch, and the rest land", async () => {
  const { yard, cwd, lead } = await shop({ accept: "checks" });
  const checks = [`test ! -e moved || { echo 1 >> $PUPPET_NOTES/trying; ${waitFor("go")}; }`];
  for (const id of ["a", "b", "c"]) await lead.run(id, does(`echo 1 > ${id}`), { checks });
  sh(cwd, "touch moved; git add moved; git commit -qm moved");
  await yard.cli(["merge", "a", "b", "c", "--wait-s", "0"]);
  await yard.noted("trying");
  expect(await lead.control("cancel", "b", 1, { wait_s: 100 })).toMatchObject({
    task: { merged: false, fault: "cancelled" },
  });
  yard.release("go");
  for (const id of ["a", "c"]) expect(await lead.settled(id)).toMatchObject({ merged: true });
  expect(sh(cwd, "git log --format=%b | grep Task:")).toBe("Task: c\nTask: a");
});
