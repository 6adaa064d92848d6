import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isLocked } from "../../src/platform/lock.ts";
import { copySamples, dispatch, operate, plant, REQUEST, reports } from "../queue/support.ts";
import { SECRET, serveHttp } from "../support/http.ts";
import { newYard, PUPPET } from "../support/yard.ts";
import { newDatabase } from "./support/database.ts";

test("a launch is delivered after the pass that began it has ended", async () => {
  const url = await newDatabase();
  const { password } = new URL(url);
  const yard = newYard({}, { TASKYARD_STORE: url });
  const steps = [{ until: "go" }, reports("in-progress", "completed")];
  yard.configure({
    backends: { launched: { adapter: PUPPET, settings: { steps } } },
    agents: { builder: { backend: "launched", project_dir: yard.work } },
  });
  writeFileSync(join(yard.root, ".pgpass"), `*:*:*:*:${password}\n`, { mode: 0o600 });
  const elsewhere = join(yard.root, "cron");
  cpSync(yard.home, elsewhere, { recursive: true });
  const { call } = await yard.connect(["--as", "planner", "--tools", "queue"]);
  const { task_id } = await call("submit_task", { ...REQUEST, workflow_mode: "auto" });

  expect((await dispatch(yard, { TASKYARD_HOME: elsewhere })).tasks).toMatchObject([{ outcome: "launched" }]);
  expect(JSON.stringify(await yard.started(task_id))).not.toContain(password);
  yard.release("go");
  await expect
    .poll(() => call("get_task", { task_id }))
    .toMatchObject({ result: { output: "Built" }, taskyard: { runs: [{ outcome: "completed" }] } });
  await expect.poll(() => isLocked(join(elsewhere, "locks", "courier"))).toBe(false);
});

const PLAIN = "aaaaaaaa-0000-4000-8000-000000000000";
const RISKY = "bbbbbbbb-0000-4000-8000-000000000000";
const LOST = "cccccccc-0000-4000-8000-000000000000";

/** Every answer to one day's use of the sample queue, less the times and ids that the day makes. */
async function answersOn(store) {
  const yard = newYard({
    queue: { agents_may_park: true },
    notify: { command: ["sh", "-c", 'cat >> "$PUPPET_NOTES/notices"'] },
  });
  copySamples(yard);
  plant(yard, { id: PLAIN, created: "2126-01-01" });
  plant(yard, { id: RISKY, created: "2126-01-02", risk_level: "high" });
  plant(yard, { id: LOST, created: "2126-01-03", target_agent: "auto", retry_policy: { retry_count: 3 } });
  if (store) expect(await operate(yard, "migrate", "--to", store)).toMatchObject({ ok: true });
  yard.env.TASKYARD_STORE = store;
  const server = await serveHttp(yard);
  const [planner, builder] = await Promise.all([server.connect("planner"), server.connect("builder")]);
  const task_id = PLAIN;
  const answers = [
    await planner.call("list_tasks", { include_archived: true, include_dead_letters: true }),
    await dispatch(yard),
    (await yard.noted("notices"))
      .replace(/"id":"\w+"/g, "")
      .split("\n")
      .sort(),
    await server.get("/queue/summary"),
    await planner.call("amend_task", { task_id, amendment: "A\0b\ud800" }),
    await builder.call("park_task", { task_id }),
    await builder.call("unpark_task", { task_id }),
    await builder.call("submit_task", { ...REQUEST, target_agent: "planner", originating_task_id: task_id }),
    await builder.call("update_task", { task_id, status: "failed" }),
  ];
  for (const route of ["approve", "park", "unpark", "cancel", "requeue"])
    for (const id of [RISKY, LOST]) answers.push(await server.post(`/tasks/${id}/${route}`));
  const metrics = await fetch(`${server.url}/metrics`, { headers: { "X-Task-Queue-Secret": SECRET } });
  const untimed = (await metrics.text()).split("\n").filter((line) => !line.includes("duration"));
  answers.push(untimed, await server.get("/tasks?include_archived=1"));
  const { task_id: reply, filename } = answers[7];
  return JSON.parse(
    JSON.stringify(answers)
      .replaceAll(reply, "REPLY")
      .replace(filename, "FILE")
      // A time on a full second has no fraction.
      .replace(/\d\d:\d\d:\d\d(\.\d+)?/g, "TIME"),
  );
}

test("the queue's tools, routes, dispatcher and metrics answer as they do on files", async () => {
  const [onFiles, onPostgres] = await Promise.all([answersOn(undefined), newDatabase().then(answersOn)]);
  expect(onPostgres).toEqual(onFiles);
  expect(onPostgres[1]).toMatchObject({ archived: 1 });
  expect(onPostgres[7]).toMatchObject({ auto_closed_task_id: PLAIN });
  expect(onPostgres.at(-3).body).toMatchObject({ requeued_from: "dead-letters" });
});
