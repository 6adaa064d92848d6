// Plans at the command line, and what other programs make of them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { atTerminal, hasTerminal, NO_TERMINAL, progress } from "../cli/support.ts";
import { script } from "../support/yard.ts";
import { receiver } from "../unattended/support.ts";
import { costing, planOf, planYard, writer } from "./support.ts";

test("two applies at once make the plan once, write plain lines and the report, and send one notice", async () => {
  const inbox = await receiver();
  const { yard, apply } = await planYard({ notify: { webhook: inbox.webhook } });
  const plan = planOf([writer("a", {}, costing(0.25)), writer("b", { depends_on: ["a"] })]);
  const both = await Promise.all([apply(plan), apply(plan)]);
  expect(both.map(({ stderr }) => stderr.split("\n")[0]).sort()).toEqual([
    "Saved 2 new tasks.",
    "That plan was applied before; nothing starts twice.",
  ]);
  for (const { exitCode, stdout, stderr } of both) {
    expect(exitCode).toBe(0);
    expect(stderr).toContain("p.b: landed (2 of 2 done, $0.25)");
    expect(stdout).toMatch(
      /^# p: The whole feature\.\n\n2 of 2 tasks landed on `taskyard\/p`.*taskyard accept p.*\$0\.25, without 1 run/s,
    );
  }
  expect(yard.starts()).toHaveLength(2);
  await expect
    .poll(() => inbox.taken)
    .toMatchObject([{ event: "plan-idle", name: "p", body: expect.stringContaining("2 landed") }]);

  const records = readdirSync(yard.queue).filter((name) => name.endsWith(".yml"));
  const read = records.map((name) => parse(readFileSync(join(yard.queue, name), "utf8")));
  expect(
    read.map(({ status, target_agent, taskyard }) => `${status} ${target_agent} ${taskyard.format}`).sort(),
  ).toEqual(["completed backend:puppet 2", "completed backend:puppet 2", "completed plan:p 2"]);

  await yard.cli(["run", "Alone <b>@all</b>", "--id", "alone", "--backend", "puppet"]);
  const { stdout: morning } = await yard.cli(["report"]);
  expect(morning).toMatch(
    /## Needs you.*\*\*p\*\*.*\*\*alone\*\*: Alone \\<b\\>@\u200ball.*## Landed.*p\.a.*3 runs/s,
  );
  expect((await yard.cli(["report", "--since", "2999-01-01"])).stdout).not.toContain("## Landed");
});

test("apply exits 1 and names what needs you, and a terminal shows a live line a task", async ({ skip }) => {
  skip(!hasTerminal, NO_TERMINAL);
  const { yard } = await planYard();
  const steps = [
    progress("Reading \x1b[2Jthe cart"),
    costing(0.5),
    { until: "go" },
    { result: { unfinished: ["Which tax?"] } },
  ];
  yard.write(
    "plan.yml",
    stringify(planOf([{ id: "a", prompt: script(...steps) }, writer("b", { depends_on: ["a"] })])),
  );
  const terminal = atTerminal(yard, ["apply", "plan.yml"], { NO_COLOR: "1" });
  await terminal.shows("$0.50  Reading \\u001b[2Jthe cart");
  await terminal.shows("p: 0 of 2 done, 1 at work, $0.50");
  yard.release("go");
  expect(await terminal.exitCode()).toBe(1);
  expect(terminal.screen()).toMatch(
    /p\.b {2}held behind p\.a.*Unfinished: Which tax\?.*It holds up `p\.b`.*taskyard continue p\.a 'your answer'/s,
  );
});

test("a file as people save it gives the same plan, a fault names its place, and a dry run saves nothing", async () => {
  const { yard, lead } = await planYard({ defaults: { checks: ["npm test"] } });
  const clean =
    "prompt: Goal\nbackend: codex\nmodel: large\ntasks:\n  - id: 1.10\n    prompt: First\n  - id: 2\n    prompt: 42\n    depends_on: [1.10]\n    checks: [true]\n";
  const dryRun = (name, text) => {
    yard.write(name, text);
    return yard.cli(["apply", name, "--dry-run", "--backend", "puppet"]);
  };
  const expected = {
    id: "coupons",
    prompt: "Goal",
    cwd: yard.work,
    backend: "puppet",
    tasks: [
      { id: "1.10", prompt: "First", checks: ["npm test"] },
      { id: "2", prompt: "42", depends_on: ["1.10"], checks: ["npm test", "true"] },
    ],
  };
  for (const [name, text] of [
    ["coupons.yml", clean],
    ["Coupons/plan.yaml", `\ufeff${clean.replaceAll("\n", "\r\n")}\r\n`],
    ["coupons.json", JSON.stringify(expected, null, "\t")],
  ])
    expect(parse((await dryRun(name, text)).stdout)).toEqual(expected);
  for (const [text, error] of [
    [clean.replace("checks: [true]", "retries: often"), /bad\.yml: tasks\[1\] \(2\): retries must be/],
    [clean.replace("[1.10]", "[1.10"), /bad\.yml: it cannot be read as YAML or JSON: .* line \d+/],
    ["Just some notes.\n", /bad\.yml: it is no plan of a known form\. The forms are: YAML or JSON/],
  ])
    expect(await dryRun("bad.yml", text)).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(error),
    });
  expect((await lead.query("list")).tasks).toEqual([]);
});

test("a plan whose worker was refused a tool and changed nothing says so, and says how to go on", async () => {
  const { yard, apply } = await planYard();
  const refused = { emit: { type: "progress", kind: "denied", text: "Bash: make" } };
  const { stdout: report } = await apply(planOf([{ id: "a", prompt: script(refused) }, writer("b")]));
  const remedy = /was refused: "Bash: make"\..*settings\.commands.*config\.yml/;
  expect(report).toContain("The worker changed nothing.");
  expect(report).toMatch(remedy);
  const { stdout: result } = await yard.cli(["result", "p.a"]);
  expect(result).toContain("The worker changed nothing.");
  expect(result).toMatch(remedy);

  const decide = (action, id, run) => yard.cli([action, id, "--expected-run", run]);
  expect((await decide("discard", "p", "0")).stderr).toContain("Cancel it first");
  expect((await decide("accept", "p", "0")).stderr).toContain("must land or be discarded");
  await decide("discard", "p.a", "1");
  expect((await decide("accept", "p", "0")).stdout).toContain("p: accepted, 1 of 1 landed, 1 discarded");
});
