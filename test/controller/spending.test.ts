import { expect, test } from "vitest";
import { newYard, PUPPET, script } from "../support/yard.ts";

const spend = (usage) => ({ emit: { type: "usage", ...usage } });
const limit = (retry_at) => ({
  result: { status: "failed", reason: "usage_limit", text: "Limit reached.", retry_at },
});
const inSeconds = (seconds) => new Date(Date.now() + seconds * 1000).toISOString();

test("a budget holds over all runs, is never retried, and can be raised", async () => {
  const yard = newYard();
  const lead = await yard.connect();
  const runs = [
    [spend({ cost_usd: 0.6 })],
    [spend({ cost_usd: 0.5 }), { until: "never" }],
    [spend({ cost_usd: 0.1 })],
  ];
  await lead.run("a", "work", { max_cost_usd: 1, retries: 2, options: { runs } });
  const go = (run, rest) =>
    lead.control("continue", "a", run, { request_id: `r${run}`, prompt: "on", wait_s: 60, ...rest });
  expect((await go(1)).task).toMatchObject({ state: "failed", reason: "budget", run: 2 });
  expect(await go(2)).toMatchObject({ code: "blocked", error: expect.stringContaining("max_cost_usd") });
  expect((await go(2, { revise: { max_cost_usd: 2 } })).task).toMatchObject({ state: "completed", run: 3 });
  expect((await lead.query("get", "a")).usage).toEqual({ cost_usd: 1.2 });
});

test("a cost that was not reported is said to be missing, and never shown as 0", async () => {
  const lead = await newYard().connect();
  await lead.run("a", script(spend({ input_tokens: 5, output_tokens: 5 })), {
    max_cost_usd: 1,
    max_tokens: 10,
  });
  const { task, usage, usage_note } = await lead.query("result", "a");
  expect([task.state, usage]).toEqual(["completed", { input_tokens: 5, output_tokens: 5 }]);
  expect(usage_note).toBe("The backend reported no cost, so max_cost_usd could not be applied.");
});

test("a usage limit pauses its backend for every process, until the operator lifts it", async () => {
  const yard = newYard({ backends: { other: { adapter: PUPPET } } });
  const [lead, second] = [await yard.connect(), await yard.connect()];
  const until = inSeconds(3600);
  const limited = await lead.run("a", script(limit(until)), { retries: 2 });
  expect(limited).toMatchObject({ state: "failed", reason: "usage_limit", run: 1, retry_at: until });

  const { task } = await second.submit("b", "work");
  expect(task).toMatchObject({ state: "approved", blocked_by: [`backend puppet is paused until ${until}`] });
  expect(
    (await second.call("agent_backends")).backends.find(({ name }) => name === "puppet").paused_until,
  ).toBe(until);
  expect(await second.run("c", "work", { backend: "other" })).toMatchObject({ state: "completed" });
  expect(await yard.cli(["backends", "--resume", "puppet"])).toMatchObject({ exitCode: 0 });
  await yard.started("b");
  expect(yard.starts("a")).toHaveLength(1);
});

test("an auto task resumes its session after the reset, with no server running and no retry spent", async () => {
  const yard = newYard();
  const lead = await yard.connect();
  const soon = `echo '{"type":"result","status":"failed","reason":"usage_limit","retry_at":"'$(date -u -d '+3 seconds' +%FT%TZ)'"}'`;
  const runs = [[{ until: "go" }, { sh: soon }, { exit: 0 }], [{ exit: 1 }], []];
  await lead.submit("a", "work", { workflow_mode: "auto", retries: 1, options: { runs } });
  await lead.client.close();
  yard.release("go");
  expect(await yard.started("a", 3)).toMatchObject({ session_id: `session-${yard.starts()[0].pid}` });

  const [limited, resumed, retried] = (await (await yard.connect()).query("get", "a")).runs;
  expect([resumed.cause, retried.cause]).toEqual(["resume", "retry"]);
  expect(Date.parse(resumed.started_at)).toBeGreaterThanOrEqual(Date.parse(limited.retry_at));
});
