import { createHash } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sh } from "../support/git.ts";
import { newYard } from "../support/yard.ts";
import { COMMIT, does, repositoryIn } from "./support.ts";

const report = { artifacts: ["report.md"] };
const scope = { allow: ["src/**"], forbid: ["tests/**"] };

/** What the worker does, what the task asks, and the problem that must be named. None: it is honest. */
const cases = [
  ["the file is missing", does("true"), report, /report\.md.*missing/],
  ["the file is empty", does(": > report.md"), report, /report\.md.*empty/],
  ["the file is elsewhere", does("echo x > src/report.md"), report, /missing/],
  ["the directory is empty", does("mkdir -p out/deep"), { artifacts: ["out"] }, /empty/],
  ["it links out of the directory", does("ln -s /etc/passwd report.md"), report, /outside/],
  ["it is a dangling link", does("ln -s nowhere report.md"), report, /dangling/],
  ["it is a pipe", does("mkfifo report.md"), report, /pipe/],
  ["the worker claims a file that it never wrote", does("true", report), {}, /report\.md.*missing/],
  ["the worker claims a file outside", does("echo x > ../x.md", { artifacts: ["../x.md"] }), {}, /outside/],
  ["a check is red", does("true"), { checks: ["true", "exit 3"] }, /exit 3/],
  ["a check hangs", does("true"), { checks: ["sleep 600"], timeout_s: 3 }, /sleep 600/],
  ["a check cannot run", does("true"), { checks: ["no-such-tool"] }, /could not/],
  ["it changed what was forbidden", does("echo red > tests/expected.txt"), scope, /tests\/expected\.txt/],
  ["it deleted what was forbidden", does("rm tests/expected.txt"), scope, /tests\/expected\.txt/],
  [
    "it committed what was forbidden",
    does(`echo red > tests/expected.txt; ${COMMIT}`),
    scope,
    /tests\/expected\.txt/,
  ],
  ["it added a file outside allow", does("echo x > stray.txt"), scope, /stray\.txt/],
  ["it moved a file out of allow", does("mv src/old.txt old.txt"), scope, /old\.txt/],

  ["the file is there", does("echo x > report.md"), report],
  ["the file is ignored by git", does("mkdir build; echo x > build/out"), { artifacts: ["build"] }],
  ["a rename in scope", does("git mv src/old.txt src/new.txt"), scope],
  ["a deletion in scope", does("rm src/old.txt"), scope],
  [
    "a check leaves output behind",
    does("echo x > src/app.txt"),
    { ...scope, checks: ["echo x > coverage.txt"] },
  ],
  ["a forbidden file is put back", does("echo red > tests/expected.txt; git checkout -q tests"), scope],
  [
    "awkward names",
    does(`echo x > 'src/a "b" é.txt'; echo x > 'src/new\nline'`),
    { ...scope, artifacts: ['src/a "b" é.txt', "src/new\nline"] },
  ],
];

test("each false done is refused, and honest work is not", async () => {
  const yard = newYard();
  const lead = await yard.connect();
  for (const [index, [name, prompt, terms, problem]] of cases.entries()) {
    const id = `t${index}`;
    const task = await lead.run(id, prompt, { cwd: repositoryIn(yard, id), ...terms });
    const problems = problem ? [expect.stringMatching(problem)] : [];
    expect.soft(task, name).toMatchObject({ state: "completed", evidence: { passed: !problem, problems } });
    expect.soft((await lead.control("accept", id, 1)).code, name).toBe(problem && "evidence_failed");
  }
});

test("the evidence has hashes, checks and changes, and leaves the user's index, branch and stash alone", async () => {
  const yard = newYard();
  const lead = await yard.connect();
  const root = repositoryIn(yard, "repo");
  sh(
    root,
    "echo stashed > src/old.txt; git stash -q; echo staged > tests/expected.txt; git add tests; echo mine > mine.txt",
  );
  symlinkSync(join(root, "src"), join(yard.work, "link"));
  const state = () => sh(root, "git diff --cached; git rev-parse HEAD; git stash list; git branch");
  const before = state();

  const checks = ["echo first; seq 100000; echo last >&2"];
  const task = await lead.run("a", does("echo new > app.txt; echo x > made.txt"), {
    cwd: "link",
    allow: ["*.txt"],
    artifacts: ["made.txt"],
    checks,
  });
  expect(task).toMatchObject({ cwd: join(root, "src"), evidence: { passed: true } });
  const [first] = await lead.pages("result", "a");
  const sha256 = createHash("sha256").update("x\n").digest("hex");
  expect(first.evidence).toMatchObject({
    artifacts: [{ path: "made.txt", size: 2, sha256 }],
    checks: [{ exit_code: 0, output: expect.stringMatching(/^first\n1\n.*left out.*100000\n/s) }],
    changed: [
      { path: "app.txt", change: "modified" },
      { path: "made.txt", change: "added" },
    ],
  });
  expect(await lead.query("diff", "a")).toMatchObject({
    files: first.evidence.changed,
    text: expect.stringContaining("+new"),
  });
  expect(state()).toBe(before);
  await lead.control("accept", "a", 1);
  expect((await lead.query("get", "a")).verdicts).toMatchObject([
    { by: "orchestrator", run: 1, artifacts: [{ sha256 }] },
  ]);
  expect(yard.starts()[0]).toMatchObject({
    checks,
    brief: expect.stringMatching(/Allowed changes.*\*\.txt.*Acceptance.*made\.txt.*seq.*What to return/s),
  });
});
