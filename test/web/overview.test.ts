import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeRepository } from "../support/git.ts";
import { newYard, script } from "../support/yard.ts";
import { signedIn, startUi } from "./ui.ts";

const costing = (cost_usd) => ({ emit: { type: "usage", cost_usd, input_tokens: 100, output_tokens: 7 } });

test("metrics, usage and the timeline agree with what ran", async () => {
  const yard = newYard();
  const lead = await yard.connect();
  const page = await signedIn(await startUi(yard));
  const metrics = async () => {
    const lines = (await (await page.request("/metrics")).text())
      .split("\n")
      .filter((line) => /^\w/.test(line));
    return Object.fromEntries(lines.map((line) => [line.split(" ")[0], Number(line.split(" ")[1])]));
  };
  await lead.run("good", script(costing(0.25)));
  await lead.control("accept", "good", 1);
  expect(await metrics()).toMatchObject({ taskyard_oldest_unreviewed_age_seconds: 0 });
  const before = Date.now();
  await lead.run("unread", script(costing(0.5)));
  await lead.run("bad", "Fail", { backend: "echo", options: { fail: "auth" } });
  await lead.submit(
    "live",
    script({ emit: { type: "progress", text: "Reading\nthe code" } }, { until: "never" }),
  );

  const now = await metrics();
  expect(now).toMatchObject({
    'taskyard_tasks{state="accepted"}': 1,
    'taskyard_tasks{state="completed"}': 1,
    'taskyard_tasks{state="unknown"}': 0,
    'taskyard_runs{backend="puppet",outcome="completed"}': 2,
    'taskyard_runs{backend="puppet",outcome="running"}': 1,
    'taskyard_runs{backend="echo",outcome="failed"}': 1,
    'taskyard_run_duration_seconds_count{backend="puppet"}': 2,
    'taskyard_cost_usd_total{backend="puppet"}': 0.75,
    'taskyard_tokens_total{backend="puppet",direction="output"}': 14,
  });
  expect(now.taskyard_oldest_unreviewed_age_seconds).toBeGreaterThan(0);
  expect(now.taskyard_oldest_unreviewed_age_seconds).toBeLessThan((Date.now() - before) / 1000);

  expect((await page.get("usage", { days: 1 })).groups).toMatchObject([
    { backend: "echo", first_run_share: 0 },
    { backend: "puppet", cost_usd: 0.75, first_run_share: 1 },
  ]);
  const lanes = async (hours) =>
    (await page.get("timeline", { hours })).runs.map(({ id, lane }) => `${id} ${lane}`);
  expect(await lanes(1)).toEqual(["live puppet", "bad echo", "unread puppet", "good puppet"]);
  expect(await lanes(0)).toEqual(["live puppet"]);
  await expect.poll(async () => (await page.get("inbox")).running.tasks[0].doing).toBe("Reading");
});

test("lists and the graph are bounded, say what they leave out, and pass over a damaged file", async () => {
  const yard = newYard();
  const lead = await yard.connect();
  const ids = Array.from({ length: 104 }, (_, index) => `t${index}`);
  for (const [index, id] of ids.entries())
    await lead.submit(id, `Step ${index}`, { start: false, depends_on: index > 0 ? [ids[index - 1]] : [] });
  await lead.submit("alone", "Ask FIRST", { requires_approval: true });
  writeFileSync(join(yard.queue, "broken.yml"), "id: [");
  const page = await signedIn(await startUi(yard));

  const { needy, damaged } = await page.get("inbox");
  expect(needy.map(({ kind, total, tasks }) => [kind, total, tasks.length])).toEqual([
    ["pending-approval", 1, 1],
    ["approved", 1, 1],
  ]);
  expect(damaged.files).toMatchObject([{ file: expect.stringContaining("broken.yml") }]);

  const pages = [await page.get("tasks", { state: "approved" })];
  while (pages.at(-1).next)
    pages.push(await page.get("tasks", { state: "approved", after: pages.at(-1).next }));
  expect(pages.map(({ tasks }) => tasks.length)).toEqual([50, 50, 4]);
  expect(new Set(pages.flatMap(({ tasks }) => tasks.map(({ id }) => id)))).toEqual(new Set(ids));
  expect((await page.get("tasks", { q: " first " })).tasks).toMatchObject([{ id: "alone" }]);

  const graph = await page.get("graph", { around: "t0" });
  expect(new Set(graph.nodes.map(({ id }) => id))).toEqual(new Set(ids.slice(0, 100)));
  expect([graph.edges.length, graph.total.nodes]).toEqual([99, 104]);
  expect((await page.get("graph", { around: "alone" })).nodes).toEqual([]);
});

test("in the graph, accepted work blocks until it has landed, if it lands by itself", async () => {
  const yard = newYard();
  makeRepository(yard.work, { "a.txt": "a\n" });
  const lead = await yard.connect();
  await lead.run("first", script({ sh: "echo theirs > a.txt" }), { land: true });
  await lead.submit("second", "Work", { depends_on: ["first"], start: false });
  yard.write("a.txt", "in the way\n");
  await lead.control("accept", "first", 1);
  expect(await lead.settled("first")).toMatchObject({ state: "accepted", merged: false });
  const page = await signedIn(await startUi(yard));
  const nodes = async () => (await page.get("graph")).nodes;
  expect(await nodes()).toMatchObject([{ id: "first", blocks: true }, { state: "blocked" }]);

  yard.write("a.txt", "a\n");
  await lead.control("merge", "first", 1);
  expect(await nodes()).toMatchObject([{ id: "first", blocks: false }, { state: "ready" }]);
});
