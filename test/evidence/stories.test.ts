import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sh } from "../support/git.ts";
import { newYard, PUPPET } from "../support/yard.ts";
import { inRuns, repositoryIn } from "./support.ts";

test("a feature in four tasks, with a rework, a question and a conflict that a worker resolves", async () => {
  const yard = newYard();
  const lead = await yard.connect();
  const cwd = repositoryIn(yard, "repo");
  sh(cwd, "echo key > .env");
  const terms = {
    cwd,
    isolation: "worktree",
    setup: ['cp "$TASKYARD_SOURCE/.env" .'],
    checks: ["test -s .env"],
    workflow_mode: "auto",
  };
  const go = async (id, run, prompt) =>
    (await lead.control("continue", id, run, { request_id: `r${run}`, prompt, wait_s: 60 })).task;
  const accept = async (id, run) => expect(await lead.control("accept", id, run)).toMatchObject({ ok: true });

  await lead.submit("model", "Add the model", {
    ...terms,
    artifacts: ["src/model.txt"],
    ...inRuns("true", "echo model > src/model.txt"),
  });
  const question = [{ result: { unfinished: ["JSON or CSV?"] } }];
  await lead.submit("api", "Add the API", {
    ...terms,
    depends_on: ["model"],
    ...inRuns(question, "sed -i s/two/api/ src/app.txt"),
  });
  await lead.submit("ui", "Add the page", {
    ...terms,
    depends_on: ["model"],
    ...inRuns("sed -i s/two/ui/ src/app.txt", "true", "echo api and ui > src/app.txt"),
  });
  await lead.submit("docs", "Document it", {
    ...terms,
    depends_on: ["api", "ui"],
    workflow_mode: "semi-auto",
    ...inRuns("cat src/model.txt src/app.txt > docs.txt"),
  });

  expect(await lead.settled("model")).toMatchObject({ evidence: { passed: false } });
  expect(await go("model", 1)).toMatchObject({ evidence: { passed: true } });
  expect(yard.starts("model")[1].prompt).toContain("src/model.txt");
  await accept("model", 2);

  await lead.settled("api");
  expect((await lead.query("result", "api")).unfinished).toEqual(["JSON or CSV?"]);
  await go("api", 1, "JSON.");
  await accept("api", 2);
  await lead.settled("ui");
  expect((await lead.query("diff", "ui")).files).toEqual([{ path: "src/app.txt", change: "modified" }]);
  await accept("ui", 1);

  expect(await lead.control("merge", "api", 2)).toMatchObject({ task: { merged: true } });
  expect(await lead.task("model")).toMatchObject({ merged: true });
  expect(await lead.control("merge", "ui", 1)).toMatchObject({
    code: "merge_conflict",
    error: expect.stringContaining("src/app.txt"),
  });
  expect((await go("ui", 1)).evidence).toMatchObject({
    passed: false,
    problems: [expect.stringMatching(/marker/i)],
  });
  expect(yard.starts("ui")[1].brief).toMatch(/Merge conflicts.*src\/app\.txt/s);
  await go("ui", 2);
  await accept("ui", 3);

  await lead.control("start", "docs", 0, { wait_s: 60 });
  await accept("docs", 1);
  expect(await lead.control("merge", "docs", 1)).toMatchObject({ task: { merged: true } });
  expect(readFileSync(join(cwd, "docs.txt"), "utf8")).toBe("model\napi and ui\n");
  expect(sh(cwd, "git status --porcelain; git ls-files .env")).toBe("");
});

test("a chain of 30 runs unattended, and goes on when its failed middle task is moved to another backend", {
  timeout: 300_000,
}, async () => {
  const yard = newYard({
    backends: {
      broken: { adapter: PUPPET, settings: { steps: [{ exit: 1 }] } },
      writer: { adapter: PUPPET, settings: { steps: [{ sh: "echo line >> log" }] } },
    },
  });
  const lead = await yard.connect();
  for (let n = 1; n <= 30; n++) {
    const terms = {
      artifacts: ["log"],
      checks: [`test $(wc -l < log) = ${n}`],
      accept: "checks",
      workflow_mode: "auto",
      retries: 1,
    };
    await lead.submit(`t${n}`, `Step ${n}`, {
      ...terms,
      backend: n === 15 ? "broken" : "writer",
      depends_on: n > 1 ? [`t${n - 1}`] : [],
    });
  }
  expect(await lead.settled("t15")).toMatchObject({ state: "failed", run: 2 });
  expect((await lead.query("list")).counts).toEqual({ accepted: 14, failed: 1, approved: 15 });
  await lead.control("continue", "t15", 2, { request_id: "move", revise: { backend: "writer" } });
  expect(await lead.settled("t30")).toMatchObject({ state: "accepted", run: 1 });
  expect(yard.starts()).toHaveLength(32);
  expect(yard.starts("t15")[2]).toMatchObject({
    session_id: null,
    prompt: expect.stringContaining("Step 15"),
  });
});

test("one bug goes to three backends: one fix is merged, and two are discarded", async () => {
  const fixes = {
    right: "echo green > src/app.txt",
    wrong: "echo blue > src/app.txt",
    cheat: "cp src/app.txt tests/expected.txt",
  };
  const backends = Object.fromEntries(
    Object.entries(fixes).map(([name, sh]) => [name, { adapter: PUPPET, settings: { steps: [{ sh }] } }]),
  );
  const yard = newYard({ backends });
  const lead = await yard.connect();
  const cwd = repositoryIn(yard, "repo");
  const terms = {
    cwd,
    isolation: "worktree",
    forbid: ["tests/**"],
    checks: ["cmp src/app.txt tests/expected.txt"],
  };
  const tasks = await Promise.all(
    Object.keys(fixes).map((backend) => lead.run(backend, "Fix the bug", { ...terms, backend })),
  );
  expect(tasks.map(({ evidence }) => evidence.passed)).toEqual([true, false, false]);

  await lead.control("accept", "right", 1);
  await lead.control("merge", "right", 1);
  for (const id of ["wrong", "cheat"]) await lead.control("discard", id, 1);
  expect(readFileSync(join(cwd, "src/app.txt"), "utf8")).toBe("green\n");
  expect(await yard.cli(["gc", "--home", yard.site])).toMatchObject({ exitCode: 0 });
  expect(tasks.filter((task) => existsSync(task.cwd))).toEqual([]);
  expect(sh(cwd, "git show taskyard/wrong:src/app.txt")).toBe("blue");
});
