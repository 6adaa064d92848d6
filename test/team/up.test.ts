import { join as path } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { teamOf } from "../../src/core/team/team-file.ts";
import { isAlive, kill, newYard } from "../support/yard.ts";
import { leadOf, roster } from "./support.ts";

test("the example's three teammates get its whole graph accepted", async () => {
  const yard = newYard();
  const example = fileURLToPath(new URL("../../examples/team/run.sh", import.meta.url));
  const { stdout } = await execa("sh", [example], { env: yard.env, extendEnv: false });
  for (const id of ["schema", "api", "page", "smoke"]) expect(stdout).toContain(`${id} completed (accepted)`);
  expect(stdout).toMatch(/carol took smoke/);
  expect(stdout.match(/left: a shutdown/g)).toHaveLength(3);
});

test("detached teammates outlive the command, start whole or not at all, and leave on request", async () => {
  const yard = newYard();
  const lead = await leadOf(yard);
  yard.write("crew/desk/.keep", "");
  yard.write(
    "crew/team.yml",
    "\ufeffbackend: puppet\r\nidle_timeout: 0\r\nteammates:\r\n  alice: {role: coder}\r\n  bob: {cwd: desk}\r\n",
  );
  const started = await yard.cli(["--json", "team", "up", "crew/team.yml", "--detach"], {
    env: { LENT: "yes" },
  });
  const pids = JSON.parse(started.stdout).teammates.map(({ pid }) => pid);
  onTestFinished(() => pids.forEach((pid) => void kill(pid)));
  expect(await roster(yard)).toMatchObject({
    alice: { state: "idle", role: "coder" },
    bob: { state: "idle" },
  });

  await lead.post("a", { target_agent: "coder" });
  expect(await lead.settled("a")).toMatchObject({ state: "completed", owner: "alice" });
  const { task } = JSON.parse((await yard.cli(["--json", "team", "send", "bob", "Hello"])).stdout);
  expect(await yard.started(task.id)).toMatchObject({
    cwd: path(yard.work, "crew/desk"),
    env: { LENT: "yes" },
  });

  yard.write("more.yml", "backend: puppet\nteammates: {carol: , bob: }");
  expect(await yard.cli(["team", "up", "more.yml"])).toMatchObject({
    exitCode: 1,
    stdout: "",
    stderr: expect.stringContaining("bob is already at work"),
  });

  expect((await yard.cli(["team", "down", "alice", "bob", "carol"])).stdout).toBe(
    "Asked to leave: alice, bob.\nNot present: carol.",
  );
  await expect.poll(() => pids.filter(isAlive)).toEqual([]);
});

const alice = { name: "alice", backend: "echo", poll: 5, idle_timeout: 60 };

test.each([
  ["{backend: echo, teammates: {alice: }}", [alice]],
  ["{teammates: [{name: alice, backend: echo}]}", [alice]],
  [
    "{backend: codex, poll: 1, team: web, teammates: {alice: {backend: echo}}}",
    [{ ...alice, poll: 1, team: "web" }],
  ],
  ["{backend: echo, team: , poll: '2', teammates: {alice: {backend: }}}", [{ ...alice, poll: 2 }]],
  ["", "names nobody"],
  ["{teammates: {alice: }}", "teammate alice: backend is required"],
  ["{teammates: {alice: {bakend: echo}}}", 'did you mean "backend"'],
  ["{backend: echo, teammates: {any: }}", "reserved"],
  ["{backend: echo, teammates: [{name: a}, {name: a}]}", "names a twice"],
  ["{backend: echo, idle_timeout: -1, teammates: {alice: }}", "idle_timeout must be at least 0"],
])("the team file %j", (text, expected) => {
  const team = teamOf(parse(text), "team.yml");
  if (typeof expected === "string") expect(team.message).toContain(expected);
  else expect(team).toEqual(expected);
});
