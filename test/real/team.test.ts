// Teammates on real CLIs, with the mock model's journal as the witness of what each was told.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { newYard } from "../support/yard.ts";
import { leadOf } from "../team/support.ts";
import { mcpTool, onWord, says, shell, write } from "./fixtures.ts";
import { cleanEnvironment } from "./support/environment.ts";
import { startModel } from "./support/model.ts";

const ASKS_FOR_SUMMARY =
  /create a detailed summary|CONTEXT CHECKPOINT COMPACTION|(generate the|Generate a new) <state_snapshot>|anchored summary/;

/** A reply that claims to have filled the context, so that the CLI compacts before its next request. */
const fillsUp = (word) =>
  onWord(word, shell("true")).map(({ match, response }) => ({
    match: { ...match, sequenceIndex: 0 },
    response: { ...response, usage: says("", 990_000).usage },
  }));

test.each([
  ["claude", "codex"],
  ["gemini", "opencode"],
])("teammates on %s and %s drain a board, and keep their identity", { timeout: 900_000 }, async (...clis) => {
  const team = [
    { name: "ada", role: "coder", backend: clis[0] },
    { name: "ben", role: "tester", backend: clis[1] },
  ];
  const { url, journal } = await startModel(
    team.flatMap(({ name }) => [
      ...onWord(`WRITE_${name}`, write(`${name}.txt`, name)),
      ...onWord(`GREET_${name}`, mcpTool("taskyard", "send_message", { to: "orchestrator", text: "Hello" })),
      ...fillsUp(`FILL_${name}`),
    ]),
  );
  const { env, cwd } = cleanEnvironment(url);
  const backends = Object.fromEntries(clis.map((cli) => [cli, { settings: { permission: "full" } }]));
  const yard = newYard({ backends, limits: { stop_grace_s: 5 } }, env);
  const lead = await leadOf(yard);

  for (const { name, role } of team) {
    const steps = { artifacts: [`${name}.txt`], checks: ["true"], accept: "checks", cwd, target_agent: role };
    await lead.post(`${name}-write`, { ...steps, prompt: `WRITE_${name}` });
    await lead.post(`${name}-greet`, { ...steps, prompt: `GREET_${name}`, depends_on: [`${name}-write`] });
    await lead.post(`${name}-fill`, { ...steps, prompt: `FILL_${name}`, depends_on: [`${name}-greet`] });
  }
  writeFileSync(join(yard.work, "team.yml"), stringify({ team: "web", idle_timeout: 1, teammates: team }));
  const { exitCode, stdout } = await yard.cli(["team", "up", "team.yml"]);
  expect(exitCode).toBe(0);
  expect((await lead.query("list")).counts, stdout).toEqual({ accepted: 6, approved: 2 });
  expect((await lead.whoami()).inbox.map(({ from }) => from).sort()).toEqual(["ada", "ben"]);

  for (const { name, role, backend } of team) {
    const tasks = await Promise.all(["write", "greet", "fill"].map((step) => lead.task(`${name}-${step}`)));
    const { session_id } = tasks[0];
    expect(session_id).toBeTruthy();
    for (const task of tasks) expect(task).toMatchObject({ owner: name, backend, session_id });

    const identity = `You are ${name}, a teammate on a Taskyard board. Your role: ${role}. Your team: web.`;
    const resumed = journal.find((body) => body.includes(`GREET_${name}`));
    expect(resumed).toContain(`WRITE_${name}`);
    expect(resumed).toContain(identity);

    const compaction = journal.findIndex(
      (body) => ASKS_FOR_SUMMARY.test(body) && body.includes(`WRITE_${name}`),
    );
    expect(compaction).toBeGreaterThan(0);
    const after = journal.slice(compaction).filter((body) => !ASKS_FOR_SUMMARY.test(body));
    expect(after.some((body) => body.includes(identity))).toBe(true);
  }
});
